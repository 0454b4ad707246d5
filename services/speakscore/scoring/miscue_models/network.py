"""Feature version 2's miscue classifier: a network with one hidden layer, fitted by `recipes.miscues`."""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from speakscore.scoring.miscue_models.features import is_doubtful, word_features
from speakscore.scoring.word_matching import Comparison

WEIGHTS = Path(__file__).with_name("network.safetensors")
MISCUE_ABOVE = 0.25  # log odds, chosen in the folds of the training sets


@cache
def shipped_weights() -> dict[str, np.ndarray]:
    return load_file(WEIGHTS)


def log_odds(rows: np.ndarray, weights: dict[str, np.ndarray]) -> np.ndarray:
    """For each row of `word_features`, the log odds of a miscue."""
    hidden = np.maximum(rows @ weights["hidden"] + weights["hidden_bias"], 0)
    return hidden @ weights["output"] + weights["output_bias"]


def misread(comparison: Comparison) -> set[int]:
    """The indices of the text's words that are miscues."""
    numbers = [number for number in range(len(comparison.words)) if is_doubtful(comparison, number)]
    if not numbers:
        return set()
    odds = log_odds(
        np.array([word_features(comparison, number) for number in numbers], float), shipped_weights()
    )
    return {number for number, value in zip(numbers, odds, strict=True) if value > MISCUE_ABOVE}
