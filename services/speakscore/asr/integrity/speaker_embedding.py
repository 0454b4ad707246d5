"""Speaker embeddings (x-vectors) for each second of speech, from a small time-delay network on log mel bands.

They never leave the ASR stage.
"""

from collections.abc import Mapping

import numpy as np

from speakscore.asr.spectrogram import BAND_COUNT

SEGMENT_FRAMES = 50
DILATIONS = (1, 2, 3)


def network_input(mel: np.ndarray, speech_mask: np.ndarray) -> np.ndarray:
    """Return the log mel bands of the speech at a fixed level, with two 10 ms rows to a frame."""
    power = mel[: 2 * len(speech_mask)].reshape(-1, 2 * BAND_COUNT)[speech_mask]
    return (np.log(power / power.mean() + 1e-5) + 4) / 3


def _statistics(frames: np.ndarray) -> np.ndarray:
    """Pool each whole segment's frames into their mean and standard deviation."""
    segments = frames[: len(frames) // SEGMENT_FRAMES * SEGMENT_FRAMES].reshape(
        -1, SEGMENT_FRAMES, frames.shape[1]
    )
    mean = segments.mean(axis=1)
    variance = np.einsum("sfw,sfw->sw", segments, segments) / SEGMENT_FRAMES - mean**2
    return np.hstack([mean, np.sqrt(np.maximum(variance, 1e-4))])


def embeddings(frames: np.ndarray, weights: Mapping[str, np.ndarray]) -> np.ndarray:
    def layer(rows: np.ndarray, name: str) -> np.ndarray:
        rows = rows @ weights[f"{name}.weight"]
        rows += weights[f"{name}.bias"]
        return rows

    for number, step in enumerate(DILATIONS):
        context = np.hstack([np.roll(frames, step, axis=0), frames, np.roll(frames, -step, axis=0)])
        output = np.maximum(layer(context, f"delay{number}"), 0)
        frames = frames + output if number else output
    return layer(_statistics(np.maximum(layer(frames, "wide"), 0)), "embedding")
