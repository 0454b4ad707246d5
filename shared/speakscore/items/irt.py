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
    """The parameters of many items. An item with fewer categories is padded with infinite thresholds."""

    discrimination: np.ndarray
    thresholds: np.ndarray

    @classmethod
    def of(cls, items: Sequence[Parameters]) -> "ParameterTable":
        width = max(len(item.thresholds) for item in items)
        padded = [(*item.thresholds, *[np.inf] * (width - len(item.thresholds))) for item in items]
        return cls(np.array([item.discrimination for item in items]), np.array(padded))

    def probabilities(self, ability: float) -> np.ndarray:
        """Return the category probabilities, with a row for each item and a column for each category."""
        return -np.diff(self._cumulative(ability))

    def information(self, ability: float) -> np.ndarray:
        """Return each item's Fisher information at an ability."""
        cumulative = self._cumulative(ability)
        # A category's slope is a * P * (1 - upper - lower), so no probability needs to be divided by.
        spread = -np.diff(cumulative) * (1 - cumulative[:, :-1] - cumulative[:, 1:]) ** 2
        return self.discrimination**2 * spread.sum(axis=1)

    def _cumulative(self, ability: float) -> np.ndarray:
        """Return the cumulative probability of each category or a higher one, from 1 down to 0."""
        cumulative = np.zeros((len(self.thresholds), self.thresholds.shape[1] + 2))
        cumulative[:, 0] = 1
        cumulative[:, 1:-1] = 0.5 + 0.5 * np.tanh(
            self.discrimination[:, None] * (ability - self.thresholds) / 2
        )
        return cumulative


def log_likelihood(item: Parameters, category: int) -> np.ndarray:
    """Return a response's log likelihood over `GRID`, up to a constant.

    The difference of two logistic curves factors into the two terms used here.
    """
    total = np.zeros_like(GRID)
    if category > 0:
        total -= np.logaddexp(0, -item.discrimination * (GRID - item.thresholds[category - 1]))
    if category < len(item.thresholds):
        total -= np.logaddexp(0, item.discrimination * (GRID - item.thresholds[category]))
    return total


def estimate_ability(answers: Iterable[tuple[Parameters, int]]) -> Ability:
    """Return the EAP estimate and its SD under a N(0, 1) prior, finite even if every answer is right."""
    log_posterior = sum((log_likelihood(item, category) for item, category in answers), -(GRID**2) / 2)
    posterior = np.exp(log_posterior - log_posterior.max())
    posterior /= posterior.sum()
    mean = posterior @ GRID
    return Ability(float(mean), float(np.sqrt(posterior @ (GRID - mean) ** 2)))
