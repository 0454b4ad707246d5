"""Explains a feature-based model's score by its measures, or by the families that have no named ones."""

import numpy as np

from speakscore.models.measures import MEASURES
from speakscore.result import Factor
from speakscore.scoring.scorers.attribution import USUAL_SD, attribute
from speakscore.scoring.scorers.feature_based.inputs import Inputs, Layout
from speakscore.scoring.scorers.feature_based.model import FeatureBasedModel
from speakscore.scoring.scorers.predictors import Linear, Predictor, Vote

# Families whose single features mean nothing to a reader.
FAMILY_LABELS = {
    "eng": "loudness contour",
    "zcr": "share of hissing sounds",
    "vpr": "voicing",
    "f0": "pitch contour",
    "mfc": "spectrum of the voice",
    "encoder": "rhythm, stress and accent",
}


def measured_factors(
    model: FeatureBasedModel, inputs: Inputs, layout: Layout
) -> tuple[list[Factor], np.ndarray]:
    """The factors that the layout can give, still without points, and the index of each column's factor."""
    factors: dict[str, tuple[int, Factor]] = {}
    parts = []
    columns = [(family, name) for family, names in layout.items() for name in names]
    for column, (family, name) in enumerate(columns):
        label = MEASURES[name].label if name in MEASURES else FAMILY_LABELS.get(family, family)
        if label not in factors:
            factors[label] = len(factors), (factor := Factor(label=label, points=0))
            if name in MEASURES and (known := ~np.isnan(inputs.rows[:, column])).any():
                centre, reach = float(model.centre[column]), USUAL_SD * float(model.spread[column])
                factor.value = float(np.average(inputs.rows[known, column], weights=inputs.weights[known]))
                factor.unit, factor.usual = MEASURES[name].unit, (centre - reach, centre + reach)
        parts.append(factors[label][0])
    return [factor for _, factor in factors.values()], np.array(parts)


def contributions(
    predictor: Predictor, rows: np.ndarray, weights: np.ndarray, parts: np.ndarray
) -> np.ndarray:
    """What each factor, up to the last that is used, adds to the prediction for average standardised rows."""
    if isinstance(predictor, Linear):  # it may read thousands of columns, too many to copy for each factor
        return np.bincount(parts, weights @ rows / predictor.spread * predictor.weights[:, 0])
    predict = predictor.mean_level if isinstance(predictor, Vote) else predictor.predict
    return attribute(predict, rows, np.zeros(1), parts)[..., 0] @ weights
