"""Trains on measured answers, and writes the bundle."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from speakscore.modelling.datasets.examples import Example, ScoredAnswer
from speakscore.modelling.datasets.provenance import trained_on
from speakscore.modelling.evaluation.findings import evaluate, overlap_warnings
from speakscore.modelling.training.card import model_card
from speakscore.modelling.training.fitting import Fitted, fit, usable_layout
from speakscore.modelling.training.plan import Plan
from speakscore.models.bundle import Bundle, Manifest, write_bundle
from speakscore.models.measures import MEASURES, grows_with_length
from speakscore.models.recipe import with_base
from speakscore.monitoring.reference import Observation, build_reference
from speakscore.scoring.scorers.calibration import score_with_margins
from speakscore.scoring.scorers.feature_based.inputs import Layout, feature_names, standardised
from speakscore.scoring.scorers.feature_based.scorer import distances
from speakscore.scoring.scorers.feature_based.scores import SCORES

_USUAL_SHARE = 0.9  # a measure that this share of the training answers had is expected of every answer
_FEW_SPEAKERS = 30
_RANGE_MARGIN_SD = 2.0
_DISTANCE_MARGIN = 1.25


@dataclass(frozen=True)
class Trained:
    manifest: Manifest
    layout: Layout
    fitted: Fitted
    out_of_fold: list[ScoredAnswer]
    documents: dict[str, Any]
    card: str
    base: Bundle | None = None  # the shipped model whose scores it reads, and which it then holds whole

    def write(self, folder: Path) -> Bundle:
        arrays = (self.base.arrays if self.base else {}) | self.fitted.model.arrays()
        return write_bundle(folder, self.manifest, arrays, self.documents, self.card)


def train(
    examples: Sequence[Example],
    layout: Layout,
    manifest: Manifest,
    plan: Plan,
    left_out: Mapping[str, int],
    base: Bundle | None = None,
) -> Trained:
    """Train the model that `manifest` describes. The result lists only the families that it reads."""
    # Sorted, so that the order of a table's rows does not decide the folds.
    examples = sorted(examples, key=lambda example: (example.answer.speaker or "", example.recording))
    unit, scales = manifest.recipe.unit, manifest.traits
    layout, kept = usable_layout(examples, layout, unit)
    layout, read, fitted = _narrowed(layout, fit(examples, layout, kept, scales, unit, plan))

    base = base if SCORES in layout else None
    recipe = replace(manifest.recipe, families=tuple(family for family in layout if family != SCORES))
    familiar = _familiar(examples, layout, kept[read], fitted, unit)
    manifest = manifest.model_copy(
        update={
            "recipe": with_base(recipe, base),
            "scorers": (*(base.manifest.scorers if base else ()), *manifest.scorers),
            "parameters": (base.manifest.parameters if base else {}) | {"feature_based": familiar},
        }
    )
    scored = [_out_of_fold(example, index, fitted, scales) for index, example in enumerate(examples)]
    evaluation: dict[str, Any] = evaluate(scored, scales, left_out) | {
        "method": "cross-validation split by speaker",
        "seed": plan.seed,
        "estimators": {
            trait: [
                {
                    "estimator": candidate.estimator,
                    "families": candidate.families,
                    "qwk": qwk,
                    "chosen": candidate == choice.candidate,
                }
                for candidate, qwk in choice.qwk.items()
            ]
            for trait, choice in fitted.choices.items()
        },
        "trained_on": trained_on(
            (example.answer.speaker for example in examples), (example.recording for example in examples)
        ),
    }
    if base:
        evaluation["warnings"] += overlap_warnings(scored, base)
    if 0 < evaluation["speakers"] < _FEW_SPEAKERS:
        evaluation["warnings"].append(
            f"With only {evaluation['speakers']} speakers, the model may have learnt their voices. "
            "Others can get scores that are too high or too low, outside the intervals."
        )
    reference = build_reference(
        [observation(answer, example.duration_s) for answer, example in zip(scored, examples, strict=True)]
    )
    card = model_card(manifest, layout, fitted, evaluation, [example.duration_s for example in examples])
    documents = {"features": layout, "evaluation": evaluation, "reference": reference}
    return Trained(manifest, layout, fitted, scored, documents, card, base)


def observation(scored: ScoredAnswer, duration_s: float) -> Observation:
    values = {trait: score.value for trait, score in scored.scores.items()}
    return Observation(scored.measures, values, scored.answer.speaker, duration_s)


def _narrowed(layout: Layout, fitted: Fitted) -> tuple[Layout, np.ndarray, Fitted]:
    """Drop the families that no trait chose, so that the service need not measure them."""
    model = fitted.model
    columns = np.unique(np.concatenate([trait.columns for trait in model.traits.values()]))
    traits = {
        name: replace(trait, columns=np.searchsorted(columns, trait.columns).astype(np.int32))
        for name, trait in model.traits.items()
    }
    model = replace(model, centre=model.centre[columns], spread=model.spread[columns], traits=traits)
    chosen = {family for choice in fitted.choices.values() for family in choice.candidate.families}
    return (
        {family: layout[family] for family in layout if family in chosen},
        columns,
        replace(fitted, model=model),
    )


def _out_of_fold(
    example: Example, index: int, fitted: Fitted, scales: Mapping[str, tuple[float, float]]
) -> ScoredAnswer:
    scores = {
        trait: score_with_margins(
            fitted.choices[trait].out_of_fold[index], fitted.model.traits[trait].margins, scales[trait]
        )
        for trait in example.answer.ratings
    }
    return ScoredAnswer(example.answer, example.recording, scores, example.measures)


def _familiar(
    examples: Sequence[Example], layout: Layout, columns: np.ndarray, fitted: Fitted, unit: str
) -> dict[str, Any]:
    """Describe the training distribution, so that the scorer can flag an answer that is outside it."""
    read = [name for name in feature_names(layout) if name in MEASURES]
    seen = {
        name: [example.measures[name] for example in examples if name in example.measures]
        for name in MEASURES
    }
    ranges = {}
    for name in read:
        if seen[name] and not grows_with_length(name):
            margin = _RANGE_MARGIN_SD * float(np.std(seen[name]))
            ranges[name] = [round(min(seen[name]) - margin, 3), round(max(seen[name]) + margin, 3)]
    if unit == "answer" and seen["word_count"]:
        ranges["word_count"] = [min(seen["word_count"]) / 2, max(seen["word_count"]) * 2]
    model = fitted.model
    training_distances = [
        example.inputs.weights
        @ distances(standardised(example.inputs.rows[:, columns], model.centre, model.spread))
        for example in examples
    ]
    return {
        "expected_measures": [name for name in read if len(seen[name]) >= _USUAL_SHARE * len(examples)],
        "familiar_ranges": ranges,
        "familiar_distance": round(_DISTANCE_MARGIN * float(np.quantile(training_distances, 0.99)), 3),
    }
