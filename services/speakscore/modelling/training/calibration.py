"""Puts predictions on the raters' scale, and bounds their error, from out-of-fold predictions."""

import math

import numpy as np

COVERAGE = 0.9
_MAX_GAIN = 1.5  # stretching a weak model further would stretch its noise
_ANSWERS_FOR_A_BAND = 150
_MAX_BANDS = 5


def calibrate(predicted: np.ndarray, rated: np.ndarray) -> tuple[float, float]:
    """Return the gain and offset that match the raters' mean and SD, undoing regression to the mean."""
    gain = min(_MAX_GAIN, rated.std() / (predicted.std() or math.inf))
    return gain, rated.mean() - gain * predicted.mean()


def hesitation_cost(silence: np.ndarray, rated: np.ndarray) -> float:
    """Estimate the points that raters deduct for each second of silence per word."""
    silence, rated = silence[~np.isnan(rated)], rated[~np.isnan(rated)]
    return min(0.0, np.cov(silence, rated)[0, 1] / (silence.var(ddof=1) or math.inf))


def interval_margins(scores: np.ndarray, rated: np.ndarray) -> np.ndarray:
    """Compute conformal bounds for bands of the score, since errors are larger at some levels."""
    count = min(max(len(scores) // _ANSWERS_FOR_A_BAND, 1), _MAX_BANDS)
    edges = np.unique(np.quantile(scores, np.arange(1, count) / count))
    bands = np.searchsorted(edges, scores)
    margins = []
    for band in np.unique(bands):
        band_scores = scores[bands == band]
        errors = np.sort(rated[bands == band] - band_scores)
        outside = max(round((len(errors) + 1) * (1 - COVERAGE) / 2), 1)
        margins.append([band_scores.mean(), max(-errors[outside - 1], 0), max(errors[-outside], 0)])
    return np.array(margins)
