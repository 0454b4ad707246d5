"""Tests whether more speakers have poor recordings, or are refused, than in the reference.

Ranks do not suit these: a better codec would move every rank, and a fault in a quarter of the recordings
would move their mean only a little.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from speakscore.monitor.rank_shift import Criterion, Part, description
from speakscore.monitoring.findings import FeatureDrift, Histogram
from speakscore.monitoring.reference import LEVELS, Observation, Reference, speaker_codes

REFUSED_SHARE = "refused_share"
_USUAL_REFUSED_SHARE = 0.01  # for a reference that holds only scored answers


@dataclass(frozen=True)
class Harm:
    direction: Literal["higher", "lower"]
    limit: float  # where scores begin to suffer
    margin: float  # how much worse than the reference's better answers a recording must be as well


HARMS = {
    "snr_db": Harm("lower", 20, 6),
    "bandwidth_hz": Harm("lower", 4500, 1000),
    "speech_level_db": Harm("lower", -45, 10),
    "clipped_share": Harm("higher", 0.03, 0.02),
}


def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


def critical_count(trials: int, share: float, reference_trials: int, false_alarm_rate: float) -> int:
    """Return the least count that is significant in a beta-binomial test, or `trials + 1` if none is."""
    a, b = (max(part * reference_trials, 0.5) for part in (share, 1 - share))
    tail = 0.0
    for count in range(trials, -1, -1):
        ways = -math.log(trials + 1) - _log_beta(count + 1, trials - count + 1)
        tail += math.exp(ways + _log_beta(a + count, b + trials - count) - _log_beta(a, b))
        if tail > false_alarm_rate:
            break
    return count + 1


def _excess(
    faulty: np.ndarray, speakers: np.ndarray, usual: float, reference: Reference, criterion: Criterion
) -> tuple[float, float]:
    """Return how far the share of faults is above the usual one, and the least that counts as drift.

    A speaker keeps one microphone and room, so each is one trial, and counts by their share of faults.
    """
    _, groups, sizes = np.unique(speakers, return_inverse=True, return_counts=True)
    reference_speakers = max(stratum.speakers for stratum in reference.every_stratum)
    critical = critical_count(len(sizes), usual, reference_speakers, criterion.false_alarm_rate)
    share = float((np.bincount(groups, faulty) / sizes).mean())
    return max(share - usual, 0.0), max((critical - 0.5) / len(sizes) - usual, criterion.min_effect)


def recording_drift(name: str, parts: list[Part], reference: Reference, criterion: Criterion) -> FeatureDrift:
    harm, sizes = HARMS[name], [len(part.values) for part in parts]
    sign = 1 if harm.direction == "higher" else -1  # so that more is worse
    quantiles = [np.sort(sign * np.array(part.reference.quantiles)) for part in parts]
    better = np.average([np.interp(0.25, LEVELS, row) for row in quantiles], weights=sizes)
    limit = max(sign * harm.limit, float(better) + harm.margin)
    usual = 1 - float(
        np.average([np.interp(limit, row, LEVELS, right=1) for row in quantiles], weights=sizes)
    )
    values, speakers = (
        np.concatenate(arrays) for arrays in zip(*((p.values, p.speakers) for p in parts), strict=True)
    )
    excess, threshold = _excess(sign * values > limit, speakers, usual, reference, criterion)
    return FeatureDrift(
        **description(name, parts),
        drifted=excess >= threshold,
        direction=harm.direction,
        effect_size=round(sign * excess, 3) + 0.0,
        threshold=round(threshold, 3),
        limit=round(sign * limit, 3),
    )


def refusal_drift(
    observations: Sequence[Observation], reference: Reference, criterion: Criterion
) -> FeatureDrift:
    refused = np.array([answer.refusal is not None for answer in observations])
    usual = _USUAL_REFUSED_SHARE if reference.refused_share is None else reference.refused_share
    excess, threshold = _excess(refused, speaker_codes(observations), usual, reference, criterion)
    usual, live = round(usual, 3), round(float(refused.mean()), 3)
    return FeatureDrift(
        name=REFUSED_SHARE,
        label="unscorable answers",
        unit="share",
        drifted=excess >= threshold,
        direction="higher",
        effect_size=round(excess, 3),
        threshold=round(threshold, 3),
        limit=0,
        reference_mean=usual,
        live_mean=live,
        score_effect={},
        histogram=Histogram(low=0, high=1, reference=[1 - usual, usual], live=[1 - live, live]),
    )
