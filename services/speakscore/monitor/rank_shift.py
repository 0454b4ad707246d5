"""Tests whether a feature's ranks in the reference have moved, allowing for the sampling of speakers."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Literal

import numpy as np

from speakscore.monitoring.findings import RESULT_MEASURES, FeatureDrift, Histogram
from speakscore.monitoring.reference import (
    ADJUSTED_SPEED,
    SCORE_PREFIX,
    Distribution,
    Moments,
    Sample,
    Statistic,
    Stratum,
    rank_statistics,
    variance_of_mean,
)

_BINS = 12


@dataclass(frozen=True)
class Criterion:
    """When a move counts: it must be both significant at this rate, and at least this large."""

    false_alarm_rate: float
    min_effect: float

    def share(self, share: float) -> "Criterion":
        return Criterion(self.false_alarm_rate * share, self.min_effect)


@dataclass(frozen=True)
class Part:
    """A window's values of one feature, from the answers of one stratum."""

    values: np.ndarray
    speakers: np.ndarray
    items: np.ndarray
    reference: Distribution


def parts_of(sample: Sample, name: str, strata: list[tuple[Stratum, np.ndarray]]) -> list[Part]:
    column = sample.columns[name]
    return [
        Part(column[rows], sample.speakers[rows], sample.items[rows], stratum.features[name])
        for stratum, matching in strata
        if name in stratum.features and (rows := matching & np.isfinite(column)).any()
    ]


def _shift(parts: list[Part], statistic: Statistic) -> float:
    """Return the shift of a statistic in standard deviations."""
    shifts = []
    for part in parts:
        expected: Moments = getattr(part.reference, statistic)
        observed = rank_statistics(part.values, part.reference.quantiles)[statistic].mean()
        shifts.append((observed - expected.mean) / expected.sd)
    return float(np.average(shifts, weights=[len(part.values) for part in parts]))


def _threshold(parts: list[Part], statistic: Statistic, criterion: Criterion, by_item: bool) -> float:
    sizes = [len(part.values) for part in parts]
    moments: list[Moments] = [getattr(part.reference, statistic) for part in parts]
    window_variance = variance_of_mean(
        np.concatenate([part.speakers for part in parts]),
        np.repeat([stratum.icc for stratum in moments], sizes),
        np.concatenate([part.items for part in parts]) if by_item else None,
    )
    # The reference is a sample of speakers too, the same ones in every stratum.
    reference_variance = np.average([stratum.error for stratum in moments], weights=sizes) ** 2
    critical = -NormalDist().inv_cdf(criterion.false_alarm_rate / 2)
    return float(max(critical * (window_variance + reference_variance) ** 0.5, criterion.min_effect))


def rank_drift(
    name: str, parts: list[Part], criteria: dict[Statistic, Criterion], by_item: bool
) -> FeatureDrift:
    """Test the level, and then the spread if there is a criterion for it. `by_item` allows for items too."""
    tests = [
        (statistic, _shift(parts, statistic), _threshold(parts, statistic, criterion, by_item))
        for statistic, criterion in criteria.items()
    ]
    statistic, effect, threshold = next((test for test in tests if abs(test[1]) >= test[2]), tests[0])
    direction: Literal["higher", "lower", "wider", "narrower"] = "higher" if effect > 0 else "lower"
    if statistic == "spread":
        direction = "wider" if effect > 0 else "narrower"
    return FeatureDrift(
        **description(name, parts),
        drifted=abs(effect) >= threshold,
        direction=direction,
        effect_size=round(effect, 3),
        threshold=round(threshold, 3),
    )


def description(name: str, parts: list[Part]) -> dict[str, Any]:
    """Return the fields of a `FeatureDrift` that do not depend on how it is tested."""
    sizes = np.array([len(part.values) for part in parts])
    weights, level = sizes / sizes.sum(), _shift(parts, "level")
    values = np.concatenate([part.values for part in parts])
    label, unit = _label_and_unit(name)
    return {
        "name": name,
        "label": label,
        "unit": unit,
        "reference_mean": round(float(weights @ [part.reference.mean for part in parts]), 3),
        "live_mean": round(float(values.mean()), 3),
        "score_effect": {
            trait: round(level * (weights @ [p.reference.score_slopes.get(trait, 0) for p in parts]), 2)
            for trait in parts[0].reference.score_slopes
        },
        "histogram": _histogram(values, np.array([part.reference.quantiles for part in parts]), weights),
    }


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
