"""Writes samples as a WAV file, which every browser plays and which carries no tags."""

import io
import wave

import numpy as np

from speakscore.records import SAMPLE_RATE_HZ


def pcm_as_wav(pcm: bytes, sample_rate: int) -> bytes:
    """Put a header before 16-bit little-endian mono samples. Half a sample at the end is dropped."""
    file, count = io.BytesIO(), len(pcm) // 2
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, sample_rate, count, "NONE", ""))
        writer.writeframes(memoryview(pcm)[: 2 * count])
    return file.getvalue()


def unfinished_wav(pcm: bytes, sample_rate: int) -> bytes:
    """Like `pcm_as_wav`, with a header that states no length, and so never changes."""
    header, unknown = pcm_as_wav(b"", sample_rate), b"\xff" * 4
    return b"".join([header[:4], unknown, header[8:-4], unknown, pcm])


def as_wav(samples: np.ndarray) -> bytes:
    return pcm_as_wav((samples.clip(-1, 1) * 32767).astype("<i2").tobytes(), SAMPLE_RATE_HZ)
