"""Speaker embeddings (x-vectors) for each second of speech, from a small time-delay network on log mel bands.

They never leave the ASR stage.
"""

from collections.abc import Mapping

import numpy as np

from speakscore.asr.spectrogram import BAND_COUNT

SEGMENT_FRAMES = 50
DILATIONS = (1, 2, 3)
_BLOCK_FRAMES = 10 * SEGMENT_FRAMES  # so that a long recording needs no more working memory


def network_input(mel: np.ndarray, speech_mask: np.ndarray) -> np.ndarray:
    """Return the log mel bands of the speech at a fixed level, with two 10 ms rows to a frame."""
    power = mel[: 2 * len(speech_mask)].reshape(-1, 2 * BAND_COUNT)[speech_mask]
    return (np.log(power / power.mean() + 1e-5) + 4) / 3


def _statistics(frames: np.ndarray) -> np.ndarray:
    """Pool each segment's frames into their mean and standard deviation."""
    segments = frames.reshape(-1, SEGMENT_FRAMES, frames.shape[1])
    mean = segments.mean(axis=1)
    variance = np.einsum("sfw,sfw->sw", segments, segments) / SEGMENT_FRAMES - mean**2
    return np.hstack([mean, np.sqrt(np.maximum(variance, 1e-4))])


def embeddings(frames: np.ndarray, weights: Mapping[str, np.ndarray]) -> np.ndarray:
    """Return a row for each whole segment. The context wraps round at the ends, as it did in training."""

    def layer(rows: np.ndarray, name: str) -> np.ndarray:
        rows = rows @ weights[f"{name}.weight"]
        rows += weights[f"{name}.bias"]
        return rows

    end, reach, pooled = len(frames) // SEGMENT_FRAMES * SEGMENT_FRAMES, sum(DILATIONS), []
    for start in range(0, end, _BLOCK_FRAMES):
        rows = frames[np.arange(start - reach, min(start + _BLOCK_FRAMES, end) + reach) % len(frames)]
        for number, step in enumerate(DILATIONS):
            context = np.hstack([rows[: -2 * step], rows[step:-step], rows[2 * step :]])
            output = np.maximum(layer(context, f"delay{number}"), 0)
            rows = rows[step:-step] + output if number else output
        pooled.append(_statistics(np.maximum(layer(rows, "wide"), 0)))
    return layer(np.concatenate(pooled), "embedding")
