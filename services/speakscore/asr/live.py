"""What a process remembers of the recordings that are still being made.

A codec's state cannot be stored, so each process keeps its own decoders and goes on from where they stopped.
"""

import threading
import time
from dataclasses import dataclass, field

from speakscore.audio.decoding import Decoder
from speakscore.records import SAMPLE_RATE_HZ

_MAX_SAMPLES = 1500 * SAMPLE_RATE_HZ  # of all recordings, which is about 100 MB
_MAX_IDLE_S = 60.0


@dataclass
class LiveRecording:
    data: bytes = b""  # as far as it has been worked on
    decoder: Decoder = field(default_factory=Decoder)
    kept_at: float = 0.0


_recordings: list[LiveRecording] = []  # the most recently used is last
_lock = threading.Lock()


def take_recording(data: bytes) -> LiveRecording:
    """Take out the recording that `data` continues, or make a new one."""
    with _lock:
        _recordings[:] = [kept for kept in _recordings if time.monotonic() - kept.kept_at < _MAX_IDLE_S]
        for index, kept in enumerate(_recordings):
            if data.startswith(kept.data):
                return _recordings.pop(index)
    return LiveRecording()


def keep_recording(recording: LiveRecording) -> None:
    recording.kept_at = time.monotonic()
    with _lock:
        _recordings.append(recording)
        while sum(kept.decoder.sample_count for kept in _recordings) > _MAX_SAMPLES:
            del _recordings[0]
