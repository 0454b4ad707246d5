"""Puts a model's prediction on the raters' scale, with its interval."""

import numpy as np

from speakscore.result import Score

Values = np.ndarray | float
Scale = tuple[float, float]
SCALE: Scale = (0.0, 10.0)  # of the shipped traits
REACH_SD = 1.645  # of a normal distribution's 90% interval, on either side


def calibrate(
    predicted: Values,
    gain: Values,
    offset: Values,
    hesitation_points: Values,
    limits: Scale = (-np.inf, np.inf),
) -> np.ndarray:
    """A linear map of the prediction, kept within `limits`, plus the (negative) points for hesitation."""
    return np.clip(np.multiply(gain, predicted) + offset, *limits) + hesitation_points


def bounded_score(value: float, below: float, above: float, scale: Scale = SCALE) -> Score:
    """A score whose interval reaches so far below and above it, rounded and kept on the scale."""
    value = min(max(value, scale[0]), scale[1])
    value, low, high = np.clip(np.round([value, value - below, value + above], 2), *scale).tolist()
    return Score(value=value, low=low, high=high, scale=scale)


def score_with_margins(value: float, margins: np.ndarray, scale: Scale = SCALE) -> Score:
    """A score with an interpolated interval. A row of `margins` is a score and its reach below and above."""
    below, above = (np.interp(np.clip(value, *scale), margins[:, 0], side) for side in margins.T[1:])
    return bounded_score(value, below, above, scale)
