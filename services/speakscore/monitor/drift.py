"""Compares a window of answers with a reference.

A feature has drifted when its shift is both statistically significant, allowing for the sampling of speakers,
and large enough to matter.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from speakscore.models.bundle import Bundle, BundleError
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

# The false alarm rate per window, allowing for sampling error in the reference too. The features share it.
FALSE_ALARM_RATE: dict[Statistic, float] = {"level": 0.005, "spread": 0.001}
MIN_EFFECT: dict[Statistic, float] = {"level": 0.35, "spread": 0.5}
MAX_ANSWERS_PER_SPEAKER = 20  # so that one busy speaker, such as a test account, cannot fill a window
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
    except (BundleError, ValueError):  # earlier releases stored bundles without one
        return Reference(strata={})


def compare(
    reference: Reference,
    observations: Sequence[Observation],
    only: Collection[str] | None = None,
    chance_share: float = 1.0,
) -> DriftReport:
    """Test each feature for drift, or those in `only`.

    Windows that are tested side by side each take a `chance_share` of the false alarm rate.
    """
    observations = _capped(observations)
    sample = Sample.of(observations)
    answers, speakers = len(observations), len(set(sample.speakers))
    features = {name: _parts(reference, sample, name) for name in sample.columns if not only or name in only}
    features = {name: parts for name, parts in features.items() if _is_enough(parts)}
    if not features:
        detail = _why_untested(reference, observations)
        return DriftReport(status="insufficient_data", detail=detail, answers=answers, speakers=speakers)
    tested = [_test_feature(name, parts, chance_share / len(features)) for name, parts in features.items()]
    tested.sort(key=lambda feature: -abs(feature.effect_size) / feature.threshold)
    moved = [f"{feature.label} ({feature.direction})" for feature in tested if feature.drifted]
    return DriftReport(
        status="drift" if moved else "ok",
        detail=f"Moved: {', '.join(moved)}." if moved else f"None of {len(tested)} features has moved.",
        answers=answers,
        speakers=speakers,
        score_shift={
            feature.name.removeprefix(SCORE_PREFIX): round(feature.live_mean - feature.reference_mean, 2)
            for feature in tested
            if feature.name.startswith(SCORE_PREFIX)
        },
        features=tested,
    )


def _capped(observations: Sequence[Observation]) -> list[Observation]:
    seen: Counter[str | None] = Counter()
    kept = []
    for answer in observations:
        seen[answer.speaker] += 1
        if not answer.speaker or seen[answer.speaker] <= MAX_ANSWERS_PER_SPEAKER:
            kept.append(answer)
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


def _why_untested(reference: Reference, observations: Sequence[Observation]) -> str:
    if not any(stratum.features for stratum in reference.strata.values()):
        return "The model has no usable reference. Pin a period of live traffic as its baseline."
    return (
        shortage(observations) or "Too few of these answers have a measure or score that the reference has."
    )


def _shift(parts: list[_Part], statistic: Statistic, chance_share: float) -> tuple[float, float]:
    """Return the shift of a statistic in standard deviations, and the smallest that counts as drift."""
    sizes = [len(part.values) for part in parts]
    moments: list[Moments] = [getattr(part.reference, statistic) for part in parts]
    shifts = [
        (rank_statistics(part.values, part.reference.quantiles)[statistic].mean() - expected.mean)
        / expected.sd
        for part, expected in zip(parts, moments, strict=True)
    ]
    speakers = np.concatenate([part.speakers for part in parts])
    window_variance = variance_of_mean(speakers, np.repeat([stratum.icc for stratum in moments], sizes))
    # The reference is a sample of speakers too, the same ones in every stratum.
    reference_variance = np.average([stratum.error for stratum in moments], weights=sizes) ** 2
    critical = -NormalDist().inv_cdf(FALSE_ALARM_RATE[statistic] * chance_share / 2)
    threshold = max(critical * (window_variance + reference_variance) ** 0.5, MIN_EFFECT[statistic])
    return float(np.average(shifts, weights=sizes)), float(threshold)


def _test_feature(name: str, parts: list[_Part], chance_share: float) -> FeatureDrift:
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
    label, unit = _label_and_unit(name)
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


def _label_and_unit(name: str) -> tuple[str, str]:
    if name.startswith(SCORE_PREFIX):
        return f"{name.removeprefix(SCORE_PREFIX)} score", "points"
    if name == ADJUSTED_SPEED:
        return "adjusted speed", "ratio"
    measure = RESULT_MEASURES.get(name)
    return (measure.label, measure.unit) if measure else (name, "")


def _histogram(values: np.ndarray, quantiles: np.ndarray, weights: np.ndarray) -> Histogram:
    """Bin the window and the reference, whose strata are mixed in the window's proportions."""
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
