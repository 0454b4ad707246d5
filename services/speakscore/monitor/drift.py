"""Compares a window of answers with a reference.

A feature has drifted when its move is both larger than the luck of the draw of speakers can explain, and
large enough to matter.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from speakscore.models.bundle import Bundle
from speakscore.monitoring.findings import RESULT_MEASURES, DriftReport, FeatureDrift, Histogram
from speakscore.monitoring.reference import (
    ADJUSTED_SPEED,
    MIN_ANSWERS,
    MIN_SPEAKERS,
    SCORE_PREFIX,
    Distribution,
    Moments,
    Observation,
    Reference,
    Sample,
    Statistic,
    rank_statistics,
    shortage,
    variance_of_mean,
)

# The chance of a false alarm in one window, over draws of both it and the reference. The features share it.
FALSE_ALARM_CHANCE: dict[Statistic, float] = {"level": 0.005, "spread": 0.001}
MIN_EFFECT: dict[Statistic, float] = {"level": 0.35, "spread": 0.5}
MAX_ANSWERS_EACH = 20  # so that one busy speaker, such as a test account, cannot fill a window
_BINS = 12


@dataclass(frozen=True)
class _Part:
    """A window's values of one feature, from the answers of one length."""

    values: np.ndarray
    speakers: np.ndarray
    reference: Distribution


def bundled_reference(bundle: Bundle) -> Reference:
    try:
        return Reference.model_validate(bundle.document("reference"))
    except (OSError, ValueError):  # a bundle that a tenant made by hand scores without one
        return Reference(strata={})


def compare(
    reference: Reference,
    observations: Sequence[Observation],
    only: Collection[str] | None = None,
    chance_share: float = 1.0,
) -> DriftReport:
    """`only` limits the features. Windows judged side by side each take a `chance_share` of false alarms."""
    observations = _capped(observations)
    sample = Sample.of(observations)
    answers, speakers = len(observations), len(set(sample.speakers))
    features = {name: _parts(reference, sample, name) for name in sample.columns if not only or name in only}
    features = {name: parts for name, parts in features.items() if _is_enough(parts)}
    if not features:
        detail = _why_unjudged(reference, observations)
        return DriftReport(status="insufficient_data", detail=detail, answers=answers, speakers=speakers)
    judged = [_judge(name, parts, chance_share / len(features)) for name, parts in features.items()]
    judged.sort(key=lambda each: -abs(each.effect_size) / each.threshold)
    moved = [f"{each.label} ({each.direction})" for each in judged if each.drifted]
    return DriftReport(
        status="drift" if moved else "ok",
        detail=f"Moved: {', '.join(moved)}." if moved else f"None of {len(judged)} features has moved.",
        answers=answers,
        speakers=speakers,
        score_shift={
            each.name.removeprefix(SCORE_PREFIX): round(each.live_mean - each.reference_mean, 2)
            for each in judged
            if each.name.startswith(SCORE_PREFIX)
        },
        features=judged,
    )


def _capped(observations: Sequence[Observation]) -> list[Observation]:
    seen: Counter[str | None] = Counter()
    kept = []
    for each in observations:
        seen[each.speaker] += 1
        if not each.speaker or seen[each.speaker] <= MAX_ANSWERS_EACH:
            kept.append(each)
    return kept


def _parts(reference: Reference, sample: Sample, name: str) -> list[_Part]:
    column, parts = sample.columns[name], []
    for length, stratum in reference.strata.items():
        rows = sample.rows_of(length) & np.isfinite(column)
        if name in stratum.features and rows.any():
            parts.append(_Part(column[rows], sample.speakers[rows], stratum.features[name]))
    return parts


def _is_enough(parts: list[_Part]) -> bool:
    speakers = [speaker for part in parts for speaker in part.speakers.tolist()]
    return len(speakers) >= MIN_ANSWERS and len(set(speakers)) >= MIN_SPEAKERS


def _why_unjudged(reference: Reference, observations: Sequence[Observation]) -> str:
    if not any(stratum.features for stratum in reference.strata.values()):
        return "The model has no usable reference. Pin a period of live traffic as its baseline."
    return (
        shortage(observations) or "Too few of these answers have a measure or score that the reference has."
    )


def _shift(parts: list[_Part], statistic: Statistic, chance_share: float) -> tuple[float, float]:
    """The statistic's move in standard deviations, and the least move that counts."""
    sizes = [len(part.values) for part in parts]
    moments: list[Moments] = [getattr(part.reference, statistic) for part in parts]
    moves = [
        (rank_statistics(part.values, part.reference.quantiles)[statistic].mean() - usual.mean) / usual.sd
        for part, usual in zip(parts, moments, strict=True)
    ]
    speakers = np.concatenate([part.speakers for part in parts])
    window_variance = variance_of_mean(speakers, np.repeat([each.icc for each in moments], sizes))
    # The reference is a draw of speakers too, the same ones in every stratum.
    reference_variance = np.average([each.error for each in moments], weights=sizes) ** 2
    critical = -NormalDist().inv_cdf(FALSE_ALARM_CHANCE[statistic] * chance_share / 2)
    threshold = max(critical * (window_variance + reference_variance) ** 0.5, MIN_EFFECT[statistic])
    return float(np.average(moves, weights=sizes)), float(threshold)


def _judge(name: str, parts: list[_Part], chance_share: float) -> FeatureDrift:
    level, level_threshold = _shift(parts, "level", chance_share)
    spread, spread_threshold = _shift(parts, "spread", chance_share)
    direction: Literal["higher", "lower", "wider", "narrower"]
    if abs(level) < level_threshold and abs(spread) >= spread_threshold:
        effect, threshold, direction = spread, spread_threshold, "wider" if spread > 0 else "narrower"
    else:
        effect, threshold, direction = level, level_threshold, "higher" if level > 0 else "lower"
    sizes = np.array([len(part.values) for part in parts])
    weights = sizes / sizes.sum()
    values = np.concatenate([part.values for part in parts])
    label, unit = _described(name)
    return FeatureDrift(
        name=name,
        label=label,
        unit=unit,
        drifted=abs(effect) >= threshold,
        direction=direction,
        effect_size=round(effect, 3),
        threshold=round(threshold, 3),
        reference_mean=round(float(weights @ [part.reference.mean for part in parts]), 3),
        live_mean=round(float(values.mean()), 3),
        score_effect={
            trait: round(level * (weights @ [p.reference.score_slopes.get(trait, 0) for p in parts]), 2)
            for trait in parts[0].reference.score_slopes
        },
        histogram=_histogram(values, np.array([part.reference.quantiles for part in parts]), weights),
    )


def _described(name: str) -> tuple[str, str]:
    if name.startswith(SCORE_PREFIX):
        return f"{name.removeprefix(SCORE_PREFIX)} score", "points"
    if name == ADJUSTED_SPEED:
        return "adjusted speed", "ratio"
    measure = RESULT_MEASURES.get(name)
    return (measure.label, measure.unit) if measure else (name, "")


def _histogram(values: np.ndarray, quantiles: np.ndarray, weights: np.ndarray) -> Histogram:
    """The reference's strata are mixed in the window's proportions."""
    ends = [*np.quantile(values, [0.01, 0.99]), quantiles.min(), quantiles.max()]
    edges = np.histogram_bin_edges(ends, _BINS)

    def shares(sample: np.ndarray) -> np.ndarray:
        return np.histogram(sample.clip(edges[0], edges[-1]), edges)[0] / len(sample)

    return Histogram(
        low=round(edges[0], 3),
        high=round(edges[-1], 3),
        reference=(weights @ [shares(row) for row in quantiles]).round(3).tolist(),
        live=shares(values).round(3).tolist(),
    )
