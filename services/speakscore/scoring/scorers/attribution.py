"""Shares a prediction out among groups of its inputs, for an explanation."""

from collections.abc import Callable

import numpy as np

USUAL_SD = 1.28  # either side of the mean: the middle 80% of a normal distribution


def attribute(
    predict: Callable[[np.ndarray], np.ndarray], rows: np.ndarray, average: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    """Shapley values from two orders, indexed by group, row and output. `groups` numbers each column.

    A row's values add up to its prediction less that of the `average` row.
    """
    steps = np.arange(groups.max() + 2)[:, None]
    kept = np.stack([groups < steps, groups >= steps])[:, :, None]
    mixed = np.where(kept, rows, average)
    forward, backward = np.diff(
        predict(mixed.reshape(-1, rows.shape[1])).reshape(*mixed.shape[:3], -1), axis=1
    )
    return (forward - backward) / 2
