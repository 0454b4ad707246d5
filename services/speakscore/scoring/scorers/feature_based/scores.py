"""The `scores` family: the traits of a shipped model, as features of a platform's own."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from speakscore.models.measures import SCORE_MEASURES
from speakscore.records import Features, FeatureTable, Recognition
from speakscore.result import Score

SCORES = "scores"


def with_scores(
    features: Features, scores: Mapping[str, Score], recognition: Recognition, unit: str
) -> Features:
    """The features with this family added. Each span's row has the whole answer's scores."""
    row_count = len(recognition.spans) if unit == "span" else 1
    values = {f"{trait}_score": score.value for trait, score in scores.items()}
    row = [values.get(name, 0.0) for name in SCORE_MEASURES]
    table = FeatureTable(tuple(SCORE_MEASURES), np.tile(np.array(row, np.float32), (row_count, 1)))
    measures = {name: values[name] for name in SCORE_MEASURES if name in values}
    return replace(
        features, measures=features.measures | measures, families=features.families | {SCORES: table}
    )
