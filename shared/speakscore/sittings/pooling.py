"""Combines the scores of one speaker's answers, with their intervals."""

import math
from collections.abc import Sequence

from speakscore.result import Score

# A model's errors on one speaker's answers are alike, so more answers narrow the interval only so far.
# With this value, 90% intervals hold 90% of the totals of speechocean762's training raters.
ERROR_CORRELATION = 0.5


def pooled(weighted: Sequence[tuple[float, Score]], scale: tuple[float, float], digits: int = 2) -> Score:
    """Return the weighted mean of scores, each taken as a share of its own scale and put on `scale`."""
    whole, span = sum(weight for weight, _ in weighted), scale[1] - scale[0]
    scaled = [
        (weight / whole * span / (score.scale[1] - score.scale[0]), score) for weight, score in weighted
    ]
    value = scale[0] + sum(factor * (score.value - score.scale[0]) for factor, score in scaled)
    below = _combined([factor * (score.value - score.low) for factor, score in scaled])
    above = _combined([factor * (score.high - score.value) for factor, score in scaled])
    low, value, high = (round(point, digits) for point in (value - below, value, value + above))
    return Score(value=value, low=low, high=high, scale=scale)


def _combined(margins: list[float]) -> float:
    """Return the margin of a sum of equally correlated errors."""
    squares = sum(margin**2 for margin in margins)
    return math.sqrt((1 - ERROR_CORRELATION) * squares + ERROR_CORRELATION * sum(margins) ** 2)
