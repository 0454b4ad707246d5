"""Scores an answer with a bundle made by `speakscore train`."""

import numpy as np

from speakscore.models.bundle import Bundle
from speakscore.models.measures import MEASURES
from speakscore.result import Flag, TraitExplanation
from speakscore.scoring.scorers.base import ScorerInput, ScorerOutput
from speakscore.scoring.scorers.calibration import calibrate, score_with_margins
from speakscore.scoring.scorers.feature_based.factors import contributions, measured_factors
from speakscore.scoring.scorers.feature_based.inputs import answer_inputs, standardised
from speakscore.scoring.scorers.feature_based.model import load_model
from speakscore.scoring.scorers.feature_based.scores import SCORES, with_scores
from speakscore.scoring.scorers.hesitation import long_breaks

_MOSTLY_READ = 0.65
_HESITATION = "long pauses between sentences"


def score(answer: ScorerInput, bundle: Bundle) -> ScorerOutput:
    manifest, layout, recognition = bundle.manifest, bundle.document("features"), answer.recognition
    features = with_scores(answer.features, answer.scores, recognition, manifest.recipe.unit)
    model = load_model(bundle.arrays, manifest.traits)
    inputs = answer_inputs(features, recognition, layout, manifest.recipe.unit)
    rows = standardised(inputs.rows, model.centre, model.spread)
    factors, parts = measured_factors(model, inputs, layout)
    flags = _flags(features.measures, inputs.weights @ distances(rows), bundle)
    if SCORES not in layout and answer.reading and (share := answer.reading.completeness) < _MOSTLY_READ:
        detail = f"Only {share:.0%} of the text was read, and the model does not judge that."
        flags.append(Flag(code="unread_text", detail=detail))
    output = ScorerOutput(flags=flags, construct=manifest.rates)
    for name, trait in model.traits.items():
        predicted = inputs.weights @ trait.predictor.predict(rows[:, trait.columns])[:, 0]
        gain, offset, cost = trait.calibration_for(len(recognition.words))
        value = float(calibrate(predicted, gain, offset, cost * inputs.hesitation))
        output.scores[name] = score_with_margins(value, trait.margins, manifest.traits[name])
        points = gain * contributions(
            trait.predictor, rows[:, trait.columns], inputs.weights, parts[trait.columns]
        )
        moved = [
            factor.model_copy(update={"points": p})
            for factor, p in zip(factors, points.tolist(), strict=False)
        ]
        moved.append(long_breaks(recognition).factor(_HESITATION, cost))
        output.explanations[name] = TraitExplanation(
            baseline=gain * predicted + offset - points.sum(), factors=moved
        )
    return output


def distances(rows: np.ndarray) -> np.ndarray:
    """The RMS distance of each standardised row from the training data's centre, in SDs."""
    return np.sqrt(np.einsum("ij,ij->i", rows, rows) / rows.shape[1])


def _flags(measures: dict[str, float], distance: float, bundle: Bundle) -> list[Flag]:
    known, flags = bundle.manifest.parameters["feature_based"], []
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
    return flags
