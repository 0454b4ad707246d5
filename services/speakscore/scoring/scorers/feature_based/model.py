"""A model made by `speakscore train`, and its place in a bundle's arrays."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from speakscore.scoring.scorers import predictors
from speakscore.scoring.scorers.predictors import Predictor

SENTENCE_TO_LONG_WORDS = (12, 24)
_PARTS = ("columns", "calibration", "margins", "long_calibration")


@dataclass(frozen=True)
class TraitModel:
    predictor: Predictor
    columns: np.ndarray  # the features that it reads
    calibration: np.ndarray  # gain, offset, and points for each second of hesitation a word
    margins: np.ndarray  # rows of a score, and how far below and above it the raters' score may lie
    # For a model of sentences that was also calibrated on long answers: their own gain and offset.
    long_calibration: np.ndarray | None = None

    def calibration_for(self, word_count: int) -> np.ndarray:
        """The gain, offset and cost of hesitation for an answer of this length."""
        if self.long_calibration is None:
            return self.calibration
        longness = np.interp(word_count, SENTENCE_TO_LONG_WORDS, [0, 1])
        gain, offset = (1 - longness) * np.array([1, 0]) + longness * self.long_calibration
        return gain * self.calibration + [0, offset, 0]


@dataclass(frozen=True)
class FeatureBasedModel:
    centre: np.ndarray
    spread: np.ndarray
    traits: dict[str, TraitModel]

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {"centre": self.centre, "spread": self.spread}
        for name, trait in self.traits.items():
            arrays |= {
                f"{name}.{part}": array for part in _PARTS if (array := getattr(trait, part)) is not None
            }
            arrays |= predictors.store(trait.predictor, f"{name}.predictor")
        return arrays


def load_model(arrays: Mapping[str, np.ndarray], traits: Mapping[str, object]) -> FeatureBasedModel:
    def trait(name: str) -> TraitModel:
        parts = {part: arrays[f"{name}.{part}"] for part in _PARTS if f"{name}.{part}" in arrays}
        return TraitModel(predictors.load(arrays, f"{name}.predictor"), **parts)

    return FeatureBasedModel(arrays["centre"], arrays["spread"], {name: trait(name) for name in traits})
