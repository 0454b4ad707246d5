"""Random splits of answers that keep each speaker on one side."""

import numpy as np


def speaker_split(
    speakers: np.ndarray, scores: np.ndarray, fifths: int, random: np.random.Generator
) -> np.ndarray:
    """Return a mask of training answers: `fifths` of every five speakers with similar mean scores."""
    _, numbers, sizes = np.unique(speakers, return_inverse=True, return_counts=True)
    order = np.lexsort((random.random(len(sizes)), np.bincount(numbers, scores) / sizes))
    positions = np.concatenate([random.permutation(5) for _ in range(0, len(order), 5)])[: len(order)]
    return np.isin(numbers, order[positions < fifths])
