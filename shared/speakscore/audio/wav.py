"""Writes samples as a WAV file, which every browser plays and which carries no tags."""

import io
import wave

import numpy as np

from speakscore.records import SAMPLE_RATE_HZ


def as_wav(samples: np.ndarray) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, SAMPLE_RATE_HZ, len(samples), "NONE", ""))
        writer.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return file.getvalue()
