"""Decodes any ordinary recording to mono samples at 16 kHz. The format is detected from the content."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import groupby

import av
import numpy as np

from speakscore.audio import duration
from speakscore.errors import SpeakscoreError
from speakscore.preemption import checkpoint
from speakscore.records import SAMPLE_RATE_HZ

MAX_BYTES = 50 * 2**20
MAX_DURATION_S = 600

# Playlists and concat scripts make FFmpeg open other files, so only plain containers are allowed.
_OPEN_OPTIONS = {
    "format_whitelist": "wav,w64,flac,mp3,ogg,matroska,mov,aac,amr,aiff,caf,au,asf,avi,flv,mpegts,ac3,wv",
    "protocol_whitelist": "none",
    "max_probe_packets": "1",  # or FFmpeg spends 8 ms searching each WAV for a codec hidden in it
}
_PLAYLIST_SIGNATURES = (b"#extm3u", b"ffconcat", b"[playlist]")
# Encoders pad the end, so a recording of exactly the limit decodes a little longer.
_MAX_SAMPLES = (MAX_DURATION_S + 1) * SAMPLE_RATE_HZ
_MAX_MISSING_SHARE = 0.1
_BURST = 2.0  # times full scale, which is more than a lossy codec overshoots by
_MAX_CHANNELS = 8
_MAX_SAMPLE = 2.0**31  # some programs save floats on the scale of integers


class AudioError(SpeakscoreError):
    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


def _track(container: av.container.InputContainer) -> av.AudioStream:
    """Return the audio track that a player would choose: the first default one, or else the first."""
    return max(
        container.streams.audio, key=lambda track: bool(track.disposition & av.stream.Disposition.default)
    )


def _open(data: bytes) -> av.container.InputContainer:
    if not data:
        raise AudioError("empty", "The file is empty.")
    if len(data) > MAX_BYTES:
        raise AudioError("too_large", f"The file is larger than {MAX_BYTES // 2**20} MB.")
    try:
        container = av.open(io.BytesIO(data), "r", options=_OPEN_OPTIONS, metadata_errors="ignore")
    except av.FFmpegError as error:
        if data[:64].lower().lstrip().startswith(_PLAYLIST_SIGNATURES):
            raise AudioError("playlist", "The file is a playlist. Send the recording itself.") from error
        raise AudioError("not_audio", "The file is not audio in a known format, or is damaged.") from error
    if not container.streams.audio or _track(container).codec_context is None:
        container.close()
        raise AudioError("not_audio", "The file has no audio track in a known format.")
    return container


def check(data: bytes) -> float:
    """Raise `AudioError` for whatever can be told without decoding, and return a rough length in seconds."""
    with closing(_open(data)) as container:
        return min(duration.estimated_s(data, container, _track(container)), MAX_DURATION_S)


def _frames(container: av.container.InputContainer) -> Iterator[av.AudioFrame]:
    """Decode the audio frames, skipping a bad packet such as a tag at the end. Many bad ones are an error."""
    good = bad = 0
    try:
        for packet in container.demux(_track(container)):
            try:
                yield from packet.decode()
                good += 1
            except av.InvalidDataError:
                bad += 1
    except av.FFmpegError as error:
        raise AudioError("undecodable", f"The recording is damaged: {error.strerror}.") from error
    if bad > max(1, _MAX_MISSING_SHARE * good):
        raise AudioError("undecodable", f"The recording is damaged: {bad} of {good + bad} packets are bad.")


def _one_second_frames(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame | None]:
    """Regroup frames into seconds, which resample twice as fast. A final `None` flushes the resampler."""
    fifo = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        fifo.write(frame)
        if fifo.samples >= frame.sample_rate:
            yield fifo.read()
    if fifo.samples:
        yield fifo.read()
    yield None


def _mono(channels: np.ndarray) -> np.ndarray:
    """Downmix to the mean of the channels, or to the loudest if one is silent or cancels another."""
    if not np.isfinite(channels).all():
        raise AudioError("undecodable", "The recording holds samples that are not numbers.")
    channels = np.clip(channels, -_MAX_SAMPLE, _MAX_SAMPLE)
    mixed = channels.mean(axis=1)
    energies = np.einsum("ij,ij->j", channels, channels)
    return mixed if mixed @ mixed > 0.4 * energies.max() else channels[:, energies.argmax()]


def _samples(frames: Iterator[av.AudioFrame]) -> np.ndarray:
    """Resample frames to 16 kHz mono.

    Joined recordings can change format, so each segment has its own resampler.
    """
    segments, count = [], 0
    for (_, channel_count, _), segment_frames in groupby(
        frames, lambda f: (f.format.name, f.layout.nb_channels, f.sample_rate)
    ):
        if channel_count > _MAX_CHANNELS:
            raise AudioError("undecodable", f"The recording has more than {_MAX_CHANNELS} channels.")
        resampler, blocks = av.AudioResampler("flt", rate=SAMPLE_RATE_HZ), []
        for second in _one_second_frames(segment_frames):
            checkpoint()
            for block in resampler.resample(second):
                blocks.append(block.to_ndarray().reshape(-1, channel_count))
                if (count := count + block.samples) > _MAX_SAMPLES:
                    raise AudioError(
                        "too_long", f"The recording is longer than {MAX_DURATION_S // 60} minutes."
                    )
        if blocks:
            segments.append(_mono(np.concatenate(blocks)))
    if not count:
        raise AudioError("empty", "The file holds no sound that can be decoded.")
    return np.concatenate(segments)


def _without_bursts(samples: np.ndarray) -> np.ndarray:
    """Clip a codec's glitches, which can lie far above full scale and would make the speech seem quiet."""
    if max(samples.max(), -samples.min()) <= _BURST:
        return samples
    limit = max(1.0, 2 * float(np.percentile(np.abs(samples), 99)))
    return np.clip(samples, -limit, limit)


@contextmanager
def _decoding(data: bytes) -> Iterator[av.container.InputContainer]:
    with closing(_open(data)) as container:
        try:
            yield container
        except (av.FFmpegError, ValueError) as error:
            raise AudioError("undecodable", f"The recording cannot be decoded: {error}") from error


def _until_damage(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    with suppress(AudioError):
        yield from frames


def decode_truncated(data: bytes) -> np.ndarray:
    """Decode the first part of a recording, which may break off at any byte, as far as it goes."""
    with _decoding(data) as container:
        return _without_bursts(_samples(_until_damage(_frames(container))))


def decode(data: bytes) -> np.ndarray:
    reached_s = 0.0

    def note_time(frame: av.AudioFrame) -> av.AudioFrame:
        nonlocal reached_s
        reached_s = frame.time or 0.0  # a paused recorder leaves gaps that no sample fills
        return frame

    with _decoding(data) as container:
        samples = _samples(map(note_time, _frames(container)))
        declared_s = duration.declared_s(data, container, _track(container), MAX_BYTES)
    reached_s = max(reached_s, len(samples) / SAMPLE_RATE_HZ)
    if declared_s - reached_s > max(0.5, _MAX_MISSING_SHARE * declared_s):
        raise AudioError("cut_off", f"The file ends after {reached_s:.1f} s of its {declared_s:.1f} s.")
    if duration.ends_within_ogg_page(data):
        raise AudioError("cut_off", f"The file breaks off after {reached_s:.1f} s.")
    return _without_bursts(samples)
