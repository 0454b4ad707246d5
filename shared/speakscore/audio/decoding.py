"""Decodes any ordinary recording to mono samples at 16 kHz. The format is detected from the content."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice, pairwise, takewhile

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
_BOX_HEADER_BYTES = 8  # of MP4: the size and the type
_MAX_SAMPLE = 2.0**31  # some programs save floats on the scale of integers


class AudioError(SpeakscoreError):
    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class _Damage(AudioError):
    """Damage to the packets. What came before it can still be used."""

    def __init__(self, detail: str) -> None:
        super().__init__("undecodable", detail)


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


def _open_truncated(data: bytes) -> av.container.InputContainer:
    """Open the first part of a recording. FFmpeg refuses an MP4 that ends within a fragment's header."""
    start = 0
    while data[4:8] == b"ftyp" and (size := int.from_bytes(data[start : start + 4])) >= _BOX_HEADER_BYTES:
        if start + size > len(data) and data[start + 4 : start + 8] != b"mdat":
            return _open(data[:start] or data)
        start += size
    return _open(data)


def check(data: bytes) -> float:
    """Raise `AudioError` for whatever can be told without decoding, and return a rough length in seconds."""
    with closing(_open(data)) as container:
        return min(duration.estimated_s(data, container, _track(container)), MAX_DURATION_S)


def _mono(channels: np.ndarray) -> np.ndarray:
    """Downmix to the mean of the channels, or to the loudest if one is silent or cancels another."""
    if not np.isfinite(channels).all():
        raise AudioError("undecodable", "The recording holds samples that are not numbers.")
    channels = np.clip(channels, -_MAX_SAMPLE, _MAX_SAMPLE)
    mixed = channels.mean(axis=1)
    energies = np.einsum("ij,ij->j", channels, channels)
    return mixed if mixed @ mixed > 0.4 * energies.max() else channels[:, energies.argmax()]


def _without_bursts(samples: np.ndarray) -> np.ndarray:
    """Clip a codec's glitches, which can lie far above full scale and would make the speech seem quiet."""
    if max(samples.max(), -samples.min()) <= _BURST:
        return samples
    limit = max(1.0, 2 * float(np.percentile(np.abs(samples), 99)))
    return np.clip(samples, -limit, limit)


class _Segment:
    """Resamples frames of one format to 16 kHz. Joined recordings can have several formats."""

    def __init__(self, channel_count: int) -> None:
        if channel_count > _MAX_CHANNELS:
            raise AudioError("undecodable", f"The recording has more than {_MAX_CHANNELS} channels.")
        self._fifo, self._resampler = av.AudioFifo(), av.AudioResampler("flt", rate=SAMPLE_RATE_HZ)
        self._channel_count = channel_count
        self.blocks: list[np.ndarray] = []

    def _resample(self, frame: av.AudioFrame | None) -> int:
        checkpoint()
        blocks = [b.to_ndarray().reshape(-1, self._channel_count) for b in self._resampler.resample(frame)]
        self.blocks += blocks
        return sum(map(len, blocks))

    def add(self, frame: av.AudioFrame) -> int:
        """Return how many samples came out. Frames are joined into seconds, which resample faster."""
        frame.pts = None
        self._fifo.write(frame)
        return self._resample(self._fifo.read()) if self._fifo.samples >= frame.sample_rate else 0

    def flush(self) -> int:
        return (self._resample(self._fifo.read()) if self._fifo.samples else 0) + self._resample(None)


@contextmanager
def _naming_errors() -> Iterator[None]:
    try:
        yield
    except (av.FFmpegError, ValueError) as error:
        raise AudioError("undecodable", f"The recording cannot be decoded: {error}") from error


class Decoder:
    """Decodes one recording, which may still be growing. Each call is given all the bytes so far."""

    def __init__(self) -> None:
        self._track: av.AudioStream | None = None  # of the first call, whose codec decodes all the packets
        self._segments: list[_Segment] = []
        self._format: tuple[str, int, int] | None = None
        self._good = self._bad = 0  # packets
        self._reached_s = 0.0
        self.sample_count = 0

    def _count(self, sample_count: int) -> None:
        self.sample_count += sample_count
        if self.sample_count > _MAX_SAMPLES:
            raise AudioError("too_long", f"The recording is longer than {MAX_DURATION_S // 60} minutes.")

    def _flush(self) -> None:
        if self._segments:
            self._count(self._segments[-1].flush())

    def _new_packets(self, container: av.container.InputContainer) -> Iterator[av.Packet]:
        try:
            yield from islice(container.demux(_track(container)), self._good + self._bad, None)
        except av.FFmpegError as error:
            raise _Damage(f"The recording is damaged: {error.strerror}.") from error

    def _decode(self, container: av.container.InputContainer, packets: Iterator[av.Packet]) -> None:
        """Decode the packets, skipping a bad one such as a tag at the end."""
        self._track = self._track or _track(container)
        for packet in packets:
            try:
                frames = self._track.decode(packet)
            except av.InvalidDataError:
                self._bad += 1
                continue
            except av.FFmpegError as error:
                raise _Damage(f"The recording is damaged: {error.strerror}.") from error
            self._good += 1
            for frame in frames:
                self._reached_s = frame.time or 0.0  # a paused recorder leaves gaps that no sample fills
                if (form := (frame.format.name, frame.layout.nb_channels, frame.sample_rate)) != self._format:
                    self._flush()
                    self._segments.append(_Segment(frame.layout.nb_channels))
                    self._format = form
                self._count(self._segments[-1].add(frame))

    def _samples(self) -> np.ndarray:
        if not self.sample_count:
            raise AudioError("empty", "The file holds no sound that can be decoded.")
        segments = [_mono(np.concatenate(segment.blocks)) for segment in self._segments if segment.blocks]
        return _without_bursts(np.concatenate(segments))

    def so_far(self, data: bytes) -> np.ndarray:
        """The samples that more bytes will not change. The last packet waits, as it may be cut short."""
        container = _open_truncated(data)
        with _naming_errors(), suppress(_Damage):
            packets = takewhile(lambda packet: packet.size, self._new_packets(container))
            self._decode(container, (packet for packet, _ in pairwise(packets)))
        return self._samples()

    def truncated(self, data: bytes) -> np.ndarray:
        """All the samples of a recording that may break off at any byte."""
        with closing(_open_truncated(data)) as container, _naming_errors():
            with suppress(_Damage):
                self._decode(container, self._new_packets(container))
            self._flush()
        return self._samples()

    def whole(self, data: bytes) -> np.ndarray:
        """All the samples of a recording, which is refused if it is damaged or cut off."""
        with closing(_open(data)) as container, _naming_errors():
            self._decode(container, self._new_packets(container))
            if self._bad > max(1, _MAX_MISSING_SHARE * self._good):
                count = self._good + self._bad
                raise _Damage(f"The recording is damaged: {self._bad} of {count} packets are bad.")
            self._flush()
            declared_s = duration.declared_s(data, container, _track(container), MAX_BYTES)
        samples = self._samples()
        reached_s = max(self._reached_s, len(samples) / SAMPLE_RATE_HZ)
        if declared_s - reached_s > max(0.5, _MAX_MISSING_SHARE * declared_s):
            raise AudioError("cut_off", f"The file ends after {reached_s:.1f} s of its {declared_s:.1f} s.")
        if duration.ends_within_ogg_page(data):
            raise AudioError("cut_off", f"The file breaks off after {reached_s:.1f} s.")
        return samples


def decode_truncated(data: bytes) -> np.ndarray:
    return Decoder().truncated(data)


def decode(data: bytes) -> np.ndarray:
    return Decoder().whole(data)
