"""The evaluation document, which `evaluate --json` prints and every trained bundle holds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from speakscore.modelling.datasets.examples import ScoredAnswer
from speakscore.modelling.datasets.provenance import trained_on
from speakscore.modelling.datasets.ratings import Scales
from speakscore.models.bundle import Bundle
from speakscore.ratings.agreement import Agreement, measure_agreement

RESAMPLES = 1000
MAX_GROUPS = 40
MIN_GROUP_ANSWERS = 30  # in a smaller group, chance alone would fail the threshold


def rated_for(trait: str, scored: Sequence[ScoredAnswer]) -> list[ScoredAnswer]:
    """The answers that have both a rating and a score. One of a few words has no `grammar`, for example."""
    return [case for case in scored if trait in case.answer.ratings and trait in case.scores]


def score_pairs(trait: str, scored: Sequence[ScoredAnswer]) -> tuple[np.ndarray, np.ndarray]:
    """Return the machine's and the raters' scores for answers that are rated for the trait."""
    pairs = [(case.scores[trait].value, case.answer.ratings[trait].target) for case in scored]
    machine, human = np.reshape(pairs, (-1, 2)).T
    return machine, human


def evaluate(scored: Sequence[ScoredAnswer], scales: Scales, left_out: Mapping[str, int]) -> dict[str, Any]:
    sizes = Counter(group for case in scored for group in case.answer.groups)
    groups = sorted(group for group, _ in sizes.most_common(MAX_GROUPS))
    traits = {trait: _trait(trait, rated_for(trait, scored), scales[trait], groups) for trait in scales}
    warnings = []
    if len(sizes) > MAX_GROUPS:
        warnings.append(f"There are {len(sizes)} groups. Only the {MAX_GROUPS} largest are shown.")
    if unnamed := sum(case.answer.speaker is None for case in scored):
        warnings.append(
            f"{unnamed} answers name no speaker and count as different people. "
            "If they are not, the figures look better and surer than they are."
        )
    return {
        "answers": len(scored),
        "speakers": len({case.answer.speaker for case in scored} - {None}),
        "left_out": dict(left_out),
        "warnings": warnings,
        "passed": all(trait["passed"] for trait in traits.values()),
        "traits": traits,
    }


def _trait(
    trait: str, scored: list[ScoredAnswer], scale: tuple[float, float], groups: list[str]
) -> dict[str, Any]:
    machine, human = score_pairs(trait, scored)
    agreement = measure_agreement(
        machine,
        human,
        ratings=[case.answer.ratings[trait].singles for case in scored],
        speakers=[case.answer.speaker or case.recording for case in scored],
        groups={group: [group in case.answer.groups for case in scored] for group in groups},
        resamples=RESAMPLES,
    )
    agreement = replace(
        agreement, groups={name: _without_verdict_if_small(group) for name, group in agreement.groups.items()}
    )
    covered = [
        case.scores[trait].low <= rating <= case.scores[trait].high
        for case, rating in zip(scored, human, strict=True)
    ]
    coverage = float(np.mean(covered)) if covered else None
    return {
        "scale": list(scale),
        "passed": agreement.passed,
        "interval_coverage": coverage,
        **asdict(agreement),
    }


def _without_verdict_if_small(group: Agreement) -> Agreement:
    if group.answers >= MIN_GROUP_ANSWERS:
        return group
    return replace(
        group,
        statistics={name: replace(estimate, passed=None) for name, estimate in group.statistics.items()},
    )


def overlap_warnings(scored: Sequence[ScoredAnswer], bundle: Bundle) -> list[str]:
    has_evaluation = (bundle.folder / "evaluation.json").exists()
    known = bundle.document("evaluation").get("trained_on", {}) if has_evaluation else {}
    here = trained_on((case.answer.speaker for case in scored), (case.recording for case in scored))
    return [
        f"{shared} of these {len(names)} {kind} were in the model's training data"
        f"{', going by their ids' if kind == 'speakers' else ''}. The figures are too good."
        for kind, names in here.items()
        if (shared := len(set(names) & set(known.get(kind, ()))))
    ]


def scale_warnings(scored: Sequence[ScoredAnswer], scales: Scales) -> list[str]:
    """Warn where the ratings seem to use a smaller scale than the model, such as 0 to 4 for 0 to 10."""
    warnings = []
    for trait, (low, high) in scales.items():
        machine, human = score_pairs(trait, rated_for(trait, scored))
        if len(human) and human.max() <= (low + high) / 2 < np.median(machine):
            warnings.append(
                f"The model gives {trait} from {low:g} to {high:g}, and no rating is above {human.max():g}. "
                "If they are on another scale, only r means anything."
            )
    return warnings
