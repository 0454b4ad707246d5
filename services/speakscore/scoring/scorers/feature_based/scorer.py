"""Scores an answer with a bundle made by `speakscore train`."""

import numpy as np

from speakscore.models.bundle import Bundle
from speakscore.models.measures import MEASURES
from speakscore.result import Flag
from speakscore.scoring.scorers.base import ScorerInput, ScorerOutput
from speakscore.scoring.scorers.feature_based.inputs import Inputs, Layout, answer_inputs, standardised
from speakscore.scoring.scorers.feature_based.model import FeatureBasedModel, load_model
from speakscore.scoring.scorers.predictors import Linear, Predictor, Vote

# Families whose single features mean nothing to a reader.
FAMILY_LABELS = {
    "eng": "loudness contour",
    "zcr": "share of hissing sounds",
    "vpr": "voicing",
    "f0": "pitch contour",
    "mfc": "spectrum of the voice",
    "encoder": "sound of the speech to the recogniser",
}
_MOSTLY_READ = 0.65
_HESITATION = "long pauses between sentences"


def score(answer: ScorerInput, bundle: Bundle) -> ScorerOutput:
    features, recognition = answer.features, answer.recognition
    manifest, layout = bundle.manifest, bundle.document("features")
    model = load_model(bundle.arrays, manifest.traits)
    inputs = answer_inputs(features, recognition, layout, manifest.recipe.unit)
    rows = standardised(inputs.rows, model.centre, model.spread)
    scores = {}
    for name, trait in model.traits.items():
        predicted = inputs.weights @ trait.predictor.predict(rows[:, trait.columns])[:, 0]
        scores[name] = trait.score(
            predicted, inputs.hesitation, len(recognition.words), manifest.traits[name]
        )
    return ScorerOutput(
        scores=scores,
        effects=_effects(model, inputs, rows, layout, manifest.traits),
        flags=_flags(answer, inputs.weights @ distances(rows), bundle),
    )


def distances(rows: np.ndarray) -> np.ndarray:
    """The RMS distance of each standardised row from the training data's centre, in SDs."""
    return np.sqrt(np.einsum("ij,ij->i", rows, rows) / rows.shape[1])


def _parts(layout: Layout) -> tuple[list[str], np.ndarray]:
    """The labels that an explanation can use, and the index of each column's label."""
    numbers: dict[str, int] = {}
    parts = [
        numbers.setdefault(
            MEASURES[name].label if name in MEASURES else FAMILY_LABELS.get(family, family), len(numbers)
        )
        for family, names in layout.items()
        for name in names
    ]
    return list(numbers), np.array(parts)


def _contributions(
    predictor: Predictor, rows: np.ndarray, weights: np.ndarray, parts: np.ndarray
) -> np.ndarray:
    """For each label up to the last that is used, what the prediction loses if its columns are average."""
    if isinstance(predictor, Linear):  # it may read thousands, too many to copy for each part
        return np.bincount(parts, weights @ rows / predictor.spread * predictor.weights[:, 0])
    predict = predictor.mean_level if isinstance(predictor, Vote) else predictor.predict
    changed = rows * (parts != np.arange(-1, parts.max() + 1)[:, None])[:, None]
    pooled = predict(changed.reshape(-1, rows.shape[1])).reshape(len(changed), -1) @ weights
    return pooled[0] - pooled[1:]


def _effects(
    model: FeatureBasedModel,
    inputs: Inputs,
    rows: np.ndarray,
    layout: Layout,
    scales: dict[str, tuple[float, float]],
) -> dict[str, float]:
    """How far each measure puts the scores above those of an answer that is average in it alone."""
    labels, parts = _parts(layout)
    effects = np.zeros(len(labels) + 1)
    for name, trait in model.traits.items():
        gain, _, points = trait.calibration
        contributions = _contributions(
            trait.predictor, rows[:, trait.columns], inputs.weights, parts[trait.columns]
        )
        effects[: len(contributions)] += gain * contributions / np.ptp(scales[name])
        effects[-1] += points * inputs.hesitation / np.ptp(scales[name])
    return dict(zip([*labels, _HESITATION], (effects / len(scales)).tolist(), strict=True))


def _flags(answer: ScorerInput, distance: float, bundle: Bundle) -> list[Flag]:
    measures, known, flags = answer.features.measures, bundle.manifest.parameters["feature_based"], []
    if missing := [MEASURES[name].label for name in known["expected_measures"] if name not in measures]:
        detail = f"These could not be measured, and were taken as average: {'; '.join(missing)}."
        detail += "".join(f" Send `{field}`." for field in ("keywords", "prompt") if field in detail)
        flags.append(Flag(code="missing_measures", detail=detail))
    beyond = [
        f"{MEASURES[name].label} is {measures[name]:.3g} {MEASURES[name].unit}"
        for name, (low, high) in known["familiar_ranges"].items()
        if name in measures and not low <= measures[name] <= high
    ]
    if beyond or distance > known["familiar_distance"]:
        cause = "; ".join(beyond) or f"its features lie {distance:.1f} SD from their usual values"
        flags.append(
            Flag(code="unfamiliar", detail=f"The answer is unlike those that the model learnt from: {cause}.")
        )
    if answer.reading and (share := answer.reading.completeness) < _MOSTLY_READ:
        detail = f"Only {share:.0%} of the text was read, and the model does not judge that."
        flags.append(Flag(code="unread_text", detail=detail))
    return flags
