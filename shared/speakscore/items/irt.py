"""Samejima's graded-response model, on the logistic scale. With two categories it is the 2PL model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

# A step of 0.02 resolves standard errors far smaller than any test reaches.
GRID = np.linspace(-6.0, 6.0, 601)


@dataclass(frozen=True)
class Parameters:
    discrimination: float
    thresholds: tuple[float, ...]  # the abilities at which each higher category is reached half the time


@dataclass(frozen=True)
class Ability:
    value: float
    standard_error: float


@dataclass(frozen=True)
class ParameterTable:
    """Many items at once. An item with fewer categories is padded with thresholds that nobody reaches."""

    discrimination: np.ndarray
    thresholds: np.ndarray

    @classmethod
    def of(cls, items: Sequence[Parameters]) -> "ParameterTable":
        width = max(len(item.thresholds) for item in items)
        padded = [(*item.thresholds, *[np.inf] * (width - len(item.thresholds))) for item in items]
        return cls(np.array([item.discrimination for item in items]), np.array(padded))

    def probabilities(self, ability: float) -> np.ndarray:
        """A row for each item and a column for each category."""
        return -np.diff(self._reached(ability))

    def information(self, ability: float) -> np.ndarray:
        """Each item's Fisher information."""
        reached = self._reached(ability)
        # A category's slope is a * P * (1 - upper - lower), so no probability needs to be divided by.
        spread = -np.diff(reached) * (1 - reached[:, :-1] - reached[:, 1:]) ** 2
        return self.discrimination**2 * spread.sum(axis=1)

    def _reached(self, ability: float) -> np.ndarray:
        """The probability of each category or a higher one, from 1 down to 0."""
        reached = np.zeros((len(self.thresholds), self.thresholds.shape[1] + 2))
        reached[:, 0] = 1
        reached[:, 1:-1] = 0.5 + 0.5 * np.tanh(self.discrimination[:, None] * (ability - self.thresholds) / 2)
        return reached


def log_likelihood(item: Parameters, category: int) -> np.ndarray:
    """Over `GRID`, up to a constant. The difference of two logistic curves factors into these two terms."""
    total = np.zeros_like(GRID)
    if category > 0:
        total -= np.logaddexp(0, -item.discrimination * (GRID - item.thresholds[category - 1]))
    if category < len(item.thresholds):
        total -= np.logaddexp(0, item.discrimination * (GRID - item.thresholds[category]))
    return total


def estimate_ability(answers: Iterable[tuple[Parameters, int]]) -> Ability:
    """The posterior's mean and SD under a N(0, 1) prior, which stay finite when every answer is right."""
    log_posterior = sum((log_likelihood(item, category) for item, category in answers), -(GRID**2) / 2)
    posterior = np.exp(log_posterior - log_posterior.max())
    posterior /= posterior.sum()
    mean = posterior @ GRID
    return Ability(float(mean), float(np.sqrt(posterior @ (GRID - mean) ** 2)))
