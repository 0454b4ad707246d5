"""What a container tells of a recording's length, without decoding it."""

from contextlib import suppress
from itertools import islice

import av

_SAMPLED_PACKETS = 1500  # 30 s of Opus, which take about a millisecond
_ID3_HEADER_BYTES = 10
_XING_OFFSETS = (13, 21, 36)  # past the first frame's header and side information, whose size varies


def _has_xing_frame_count(data: bytes) -> bool:
    """Whether an MP3's first frame states the number of frames. Otherwise FFmpeg guesses the length."""
    start = 0
    while data.startswith(b"ID3", start) and len(data) > start + _ID3_HEADER_BYTES:
        size = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(data[start + 9 : start + 5 : -1]))
        has_footer = bool(data[start + 5] & 0x10)
        start += size + _ID3_HEADER_BYTES * (1 + has_footer)
    headers = (data[start + offset : start + offset + 8] for offset in _XING_OFFSETS)
    return any(header.startswith((b"Xing", b"Info")) and header[-1] & 1 for header in headers)


def declared_s(
    data: bytes, container: av.container.InputContainer, track: av.AudioStream, max_bytes: int
) -> float:
    """Return the track's length as the header states it, or 0 where it states none that can be believed."""
    name = container.format.name
    if name == "wav" and data[:4] == b"RIFF":
        # FFmpeg goes by the file's size. Recorders that stream write 0 or a huge number here.
        stated = int.from_bytes(data[4:8], "little")
        return stated * 8 / track.bit_rate if len(data) < stated <= max_bytes and track.bit_rate else 0.0
    if name.startswith("matroska") and len(container.streams.audio) + len(container.streams.video) == 1:
        return (container.duration or 0) / av.time_base  # that of the longest track
    exact = name == "flac" or name.startswith("mov") or (name == "mp3" and _has_xing_frame_count(data))
    return float(track.duration * track.time_base) if exact and track.duration and track.time_base else 0.0


def estimated_s(data: bytes, container: av.container.InputContainer, track: av.AudioStream) -> float:
    """Estimate the length from the first packets and their share of the file. Browsers write no length."""
    packets: list[av.Packet] = []
    with suppress(av.FFmpegError):  # decoding will name the damage
        packets.extend(islice(container.demux(track), _SAMPLED_PACKETS))
    times = [packet.pts for packet in packets if packet.pts is not None]
    if not times or not track.time_base:
        return 0.0
    sampled_s = float((max(times) - min(times)) * track.time_base)
    position = packets[-1].pos if len(packets) == _SAMPLED_PACKETS else None
    return sampled_s * len(data) / position if position else sampled_s


def ends_within_ogg_page(data: bytes) -> bool:
    """Whether an Ogg file is truncated. Ogg states no total length, but each page states its own."""
    start = data.rfind(b"OggS\0")
    body = start + 27 + sum(data[start + 26 : start + 27])
    return data.startswith(b"OggS") and body + sum(data[start + 27 : body]) > len(data)
