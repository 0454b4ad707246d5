"""Chooses, fits and calibrates an estimator for each trait, by cross-validation split by speaker."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from speakscore.modelling.datasets.examples import Example, RatedAnswer, speaker_numbers, targets
from speakscore.modelling.datasets.ratings import Scales
from speakscore.modelling.training.calibration import calibrate, hesitation_cost, interval_margins
from speakscore.modelling.training.estimators import ESTIMATORS
from speakscore.modelling.training.folds import Fitter
from speakscore.modelling.training.matrix import Matrix
from speakscore.modelling.training.plan import CandidateModel, Plan, TrainingError, candidates
from speakscore.models.measures import grows_with_length
from speakscore.ratings.agreement import measure_agreement
from speakscore.scoring.scorers.feature_based.inputs import Layout, feature_names
from speakscore.scoring.scorers.feature_based.model import FeatureBasedModel, TraitModel

MIN_ANSWERS = 20  # the fewest residuals that bound a 90% interval
MIN_SPEAKERS = 2
_CLEARLY_BETTER = 0.003  # in QWK; by less, a simpler estimator keeps its place


@dataclass(frozen=True)
class Choice:
    candidate: CandidateModel
    out_of_fold: np.ndarray  # each answer's score, from a model that never heard its speaker
    qwk: dict[CandidateModel, float]  # of all that were tried


@dataclass(frozen=True)
class Fitted:
    model: FeatureBasedModel
    choices: dict[str, Choice]


def usable_layout(examples: Sequence[Example], layout: Layout, unit: str) -> tuple[Layout, np.ndarray]:
    """Drop constant features and, for spans, those that grow with length. Also return the kept columns."""
    low = high = examples[0].inputs.rows[0]
    for example in examples:
        low = np.fmin(low, np.fmin.reduce(example.inputs.rows))
        high = np.fmax(high, np.fmax.reduce(example.inputs.rows))
    names = feature_names(layout)
    kept = (high > low) & [unit == "answer" or not grows_with_length(name) for name in names]
    if not kept.any():
        raise TrainingError(f"No feature of {', '.join(layout)} varies between these answers.")
    wanted = {name for name, keep in zip(names, kept, strict=True) if keep}
    usable = {
        family: [name for name in family_names if name in wanted] for family, family_names in layout.items()
    }
    return {family: family_names for family, family_names in usable.items() if family_names}, np.flatnonzero(
        kept
    )


def check_enough(answers: Sequence[RatedAnswer], scales: Scales) -> None:
    for trait in scales:
        rated = [answer for answer in answers if trait in answer.ratings]
        speakers = {answer.speaker or answer.source for answer in rated}
        if len(rated) < MIN_ANSWERS or len(speakers) < MIN_SPEAKERS:
            raise TrainingError(
                f"Training needs at least {MIN_ANSWERS} usable answers from {MIN_SPEAKERS} speakers. "
                f"{trait!r} has {len(rated)} from {len(speakers)}."
            )
        if len(values := {answer.ratings[trait].target for answer in rated}) == 1:
            raise TrainingError(
                f"Every answer has {values.pop():g} for {trait!r}, so there is nothing to learn."
            )


def fit(
    examples: Sequence[Example], layout: Layout, kept: np.ndarray, scales: Scales, unit: str, plan: Plan
) -> Fitted:
    """Fit a model that reads `layout`, which names the `kept` columns of the examples' rows."""
    speakers, rated = speaker_numbers(examples), {trait: targets(examples, trait) for trait in scales}
    check_enough([replace(example.answer, source=example.recording) for example in examples], scales)
    matrix, tried = Matrix(examples, layout, kept), candidates(plan.estimator, layout)
    hesitation = np.array([example.inputs.hesitation for example in examples])
    silence = np.array([example.measures.get("silpwd", 0.0) for example in examples])
    costs = {trait: hesitation_cost(silence, rated[trait]) if unit == "span" else 0.0 for trait in scales}
    by_missing = defaultdict(list)
    for trait, values in rated.items():
        by_missing[np.isnan(values).tobytes()].append(trait)

    models, choices = {}, {}
    # Sums over several threads round differently, and the model must not depend on the number of cores.
    with threadpool_limits(1):
        scaling = matrix.scaling(np.ones(len(matrix.answers), bool), np.arange(len(kept)))
        for traits in by_missing.values():
            target_matrix = np.column_stack([rated[trait] - costs[trait] * hesitation for trait in traits])
            present = ~np.isnan(target_matrix[:, 0])
            fitter = Fitter(matrix, scaling, target_matrix, plan)
            predictions = fitter.cross_validate(speakers, tried)
            winners = defaultdict(list)
            for position, trait in enumerate(traits):
                trials = [
                    _trial(
                        candidate, setting, predicted, hesitation, costs[trait], rated[trait], scales[trait]
                    )
                    for (candidate, of_trait, setting), predicted in predictions.items()
                    if of_trait == position
                ]
                best = next(
                    t for t in trials if t.qwk >= max(other.qwk for other in trials) - _CLEARLY_BETTER
                )
                winners[best.candidate].append((position, trait, best))
                qwk = {option: max(t.qwk for t in trials if t.candidate == option) for option in tried}
                choices[trait] = Choice(best.candidate, np.where(present, best.scores, np.nan), qwk)
            # Together, since a ridge costs the same for any number of traits.
            for candidate, won in winners.items():
                fitted = fitter.final(candidate, [position for position, _, _ in won])
                for (_, trait, best), settings in zip(won, fitted, strict=True):
                    margins = interval_margins(best.scores[present], rated[trait][present])
                    columns = matrix.columns(candidate.families)
                    models[trait] = TraitModel(settings[best.setting], columns, best.calibration, margins)
    in_order = {trait: models[trait] for trait in scales}
    return Fitted(FeatureBasedModel(scaling.centre, scaling.spread, in_order), choices)


@dataclass(frozen=True)
class _Trial:
    candidate: CandidateModel
    setting: int
    calibration: np.ndarray
    scores: np.ndarray
    qwk: float


def _trial(
    candidate: CandidateModel,
    setting: int,
    predicted: np.ndarray,
    hesitation: np.ndarray,
    cost: float,
    rated: np.ndarray,
    scale: tuple[float, float],
) -> _Trial:
    present = ~np.isnan(rated)
    gain, offset = (1.0, 0.0)
    if not ESTIMATORS[candidate.estimator].votes:
        gain, offset = calibrate(predicted[present], (rated - cost * hesitation)[present])
    scores = np.clip(gain * predicted + offset + cost * hesitation, *scale)
    qwk = measure_agreement(scores[present], rated[present]).statistics["qwk"].value or 0.0
    return _Trial(candidate, setting, np.array([gain, offset, cost]), scores, qwk)
