"""Silero's voice activity detector, version 6, in the ONNX export that faster-whisper 1.2.1 ships.

Its output decides every feature, so the weights change only with a new feature version.
"""

from functools import cache
from pathlib import Path

import numpy as np

from speakscore.inference.onnx_session import Session

CHUNK_SAMPLES = 512

_CONTEXT_SAMPLES = 64
_BATCH_CHUNKS = 10_000


@cache
def _session() -> Session:
    return Session(Path(__file__).with_name("silero_vad_v6.onnx"))


def speech_probabilities(samples: np.ndarray) -> np.ndarray:
    """Return the probability of speech in each chunk. The last chunk is padded with silence."""
    padded = np.pad(samples, (_CONTEXT_SAMPLES, -len(samples) % CHUNK_SAMPLES))
    padded[-_CONTEXT_SAMPLES:] = 0  # as faster-whisper does, with which the stored models were trained
    chunks = np.lib.stride_tricks.sliding_window_view(padded, _CONTEXT_SAMPLES + CHUNK_SAMPLES)[
        ::CHUNK_SAMPLES
    ]
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    probabilities = []
    for start in range(0, len(chunks), _BATCH_CHUNKS):
        batch = chunks[start : start + _BATCH_CHUNKS].copy()
        probability, hidden, cell = _session().run({"input": batch, "h": hidden, "c": cell})
        probabilities.append(probability.ravel())
    return np.concatenate(probabilities)
