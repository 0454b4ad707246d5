"""Silero's voice activity detector, version 6, from faster-whisper 1.2.1's export by `recipes.silero`.

Its output decides every feature, so the weights change only with a new feature version.
"""

from functools import cache
from pathlib import Path

import numpy as np

from speakscore.inference.onnx_session import Session

MODEL = Path(__file__).with_name("silero_vad_v6.onnx")
CHUNK_SAMPLES = 512
CONTEXT_SAMPLES = 64  # before each chunk
INITIAL_STATE = np.zeros((2, 1, 1, 128), np.float32)  # of the LSTM: its hidden state and its cell

_BATCH_CHUNKS = 10_000


@cache
def _session() -> Session:
    return Session(MODEL)


def chunks_of(samples: np.ndarray) -> np.ndarray:
    """A row for each chunk with its context, from samples that start with the first chunk's context."""
    return np.lib.stride_tricks.sliding_window_view(samples, CONTEXT_SAMPLES + CHUNK_SAMPLES)[::CHUNK_SAMPLES]


def advance(chunks: np.ndarray, state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the probability of speech in each of the next chunks, and the state after them."""
    probabilities, *after = _session().run({"input": chunks.copy(), "h": state[0], "c": state[1]})
    return probabilities.ravel(), np.stack(after)


def speech_probabilities(samples: np.ndarray) -> np.ndarray:
    """Return the probability of speech in each chunk. The last chunk is padded with silence."""
    padded = np.pad(samples, (CONTEXT_SAMPLES, -len(samples) % CHUNK_SAMPLES))
    padded[-CONTEXT_SAMPLES:] = 0  # as faster-whisper does, with which the stored models were trained
    chunks, state, batches = chunks_of(padded), INITIAL_STATE, []
    for start in range(0, len(chunks), _BATCH_CHUNKS):
        probabilities, state = advance(chunks[start : start + _BATCH_CHUNKS], state)
        batches.append(probabilities)
    return np.concatenate(batches)
