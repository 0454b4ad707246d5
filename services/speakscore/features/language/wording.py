"""The level of an answer's wording: a ridge regression on the mean of the encoder's word states."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from safetensors.numpy import load_file

from speakscore.features.language.tokens import WEIGHTS, Token

WORDING = WEIGHTS / "wording.safetensors"


def pooling_weights(tokens: Sequence[Token]) -> np.ndarray:
    """Each token's share of the mean. Words that the prompt gave have none."""
    own = np.array([token.counts and not token.prompted for token in tokens], np.float32)
    return own / max(own.sum(), 1)


@dataclass(frozen=True)
class WordingModel:
    weights: np.ndarray  # layers by width
    intercept: np.ndarray

    def log_levels(self, states: np.ndarray) -> np.ndarray:
        """Returns the logarithm of the SST level for each state. It is linear, so it may be pooled later."""
        return np.tensordot(states, self.weights, 2) + self.intercept


@cache
def wording_model() -> WordingModel:
    return WordingModel(**load_file(WORDING))
