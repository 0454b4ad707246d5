"""Makes one recording of the parts in which an answer was streamed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from speakscore.audio.decoding import MAX_DURATION_S, AudioError, decode, decode_truncated
from speakscore.audio.wav import as_wav, pcm_as_wav, unfinished_wav
from speakscore.records import SAMPLE_RATE_HZ


@dataclass(frozen=True)
class Part:
    """What one recorder gave: raw 16-bit mono samples if there is a sample rate, or else a container."""

    data: bytes
    sample_rate: int | None = None

    def as_file(self) -> bytes:
        return pcm_as_wav(self.data, self.sample_rate) if self.data and self.sample_rate else self.data


def _decoded_and_joined(files: Sequence[bytes]) -> bytes:
    """Join what can be decoded of each file, as WAV. If nothing can, the ASR stage will name the fault."""
    decoded: list[np.ndarray] = []
    for file in files:
        try:
            decoded.append(decode_truncated(file))
        except AudioError as error:
            if error.code == "too_long":
                return file
        if sum(map(len, decoded)) > (MAX_DURATION_S + 1) * SAMPLE_RATE_HZ:
            break  # it will be refused as too long
    return as_wav(np.concatenate(decoded)) if decoded else files[0]


def joined(parts: Sequence[Part]) -> bytes:
    """Return the parts as one file. A single part is kept as it was sent."""
    files = [part.as_file() for part in parts if part.data] or [b""]
    return files[0] if len(files) == 1 else _decoded_and_joined(files)


def joined_so_far(parts: Sequence[Part]) -> bytes:
    """Like `joined`, for a recording that goes on. Of a single part, a later result begins with this one."""
    match [part for part in parts if part.data]:
        case [Part(data, int(sample_rate))]:
            return unfinished_wav(data, sample_rate)
    return joined(parts)


def repaired(file: bytes) -> bytes:
    """Return a file that broke off in a form that decodes whole."""
    try:
        decode(file)
    except AudioError:
        return _decoded_and_joined([file])
    return file
