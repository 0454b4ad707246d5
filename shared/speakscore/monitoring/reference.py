"""A drift reference: what a population's measures and scores look like, small enough to ship in a bundle.

Values are compared by their rank in the reference, so units, skew and outliers do not matter. Answers are
grouped by speaker throughout, because one speaker's answers are not independent.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from speakscore.models.measures import grows_with_length

SCORE_PREFIX = "score:"
ADJUSTED_SPEED = "adjusted_speed"
LONG_FROM_S = 15.0
# Answers that name no speaker are taken to come from one speaker for every so many in a row.
ANONYMOUS_RUN = 20
# The least for a window to be judged, or a period to be pinned.
MIN_ANSWERS = 50
MIN_SPEAKERS = 8

Statistic = Literal["level", "spread"]
Length = Literal["short", "long", "any"]

_LEVELS = (np.arange(50) + 0.5) / 50
_DECIMALS = 3  # results round their measures; rounding both sides alike keeps ties tied
_MIN_DESCRIBED = 20  # answers, to describe a distribution at all


@dataclass(frozen=True)
class Observation:
    """One scored answer."""

    measures: Mapping[str, float]
    scores: Mapping[str, float] = field(default_factory=dict)
    speaker: str | None = None
    duration_s: float = 0.0


class Moments(BaseModel):
    """The moments of a rank statistic over the reference's answers."""

    mean: float
    sd: float
    icc: float  # the share of its variance that lies between speakers
    error: float  # the standard error of `mean`, in units of `sd`


class Distribution(BaseModel):
    mean: float
    quantiles: list[float]
    level: Moments
    spread: Moments
    score_slopes: dict[str, float]  # points of each trait for one SD of level


class Stratum(BaseModel):
    answers: int
    speakers: int
    features: dict[str, Distribution]


class Reference(BaseModel):
    format_version: int = 1
    strata: dict[Length, Stratum]

    @classmethod
    def of(cls, observations: Sequence[Observation]) -> "Reference":
        sample = Sample.of(observations)
        both = min(sample.is_long.sum(), (~sample.is_long).sum()) >= _MIN_DESCRIBED
        lengths: tuple[Length, ...] = ("short", "long") if both else ("any",)
        return cls(strata={length: _stratum(sample, sample.rows_of(length)) for length in lengths})


@dataclass(frozen=True)
class Sample:
    """Observations arranged as columns, with NaN where an answer lacks a feature."""

    columns: dict[str, np.ndarray]
    speakers: np.ndarray  # small integers
    is_long: np.ndarray

    @classmethod
    def of(cls, observations: Sequence[Observation]) -> "Sample":
        rows = [
            {**answer.measures, **{SCORE_PREFIX + trait: value for trait, value in answer.scores.items()}}
            for answer in observations
        ]
        names = sorted({name for row in rows for name in row})
        columns = {name: np.array([row.get(name, np.nan) for row in rows], float) for name in names}
        with suppress(KeyError):  # a measure that it needs is missing
            columns[ADJUSTED_SPEED] = _adjusted_speed(columns)
        is_long = np.array([answer.duration_s >= LONG_FROM_S for answer in observations], bool)
        return cls(columns, _speaker_codes(observations), is_long)

    def rows_of(self, length: Length) -> np.ndarray:
        return np.ones_like(self.is_long) if length == "any" else self.is_long == (length == "long")


def build_reference(observations: Sequence[Observation]) -> dict[str, Any]:
    """Build a bundle's `reference` document. Scores must be out-of-fold, to be comparable with live ones."""
    return Reference.of(observations).model_dump()


def shortage(observations: Sequence[Observation]) -> str | None:
    """Explain why these answers are too few to test for drift, or return None if they are enough."""
    answers, speakers = len(observations), len(set(_speaker_codes(observations)))
    if answers >= MIN_ANSWERS and speakers >= MIN_SPEAKERS:
        return None
    needed = f"{MIN_ANSWERS} scored answers from {MIN_SPEAKERS} speakers"
    detail = f"Drift needs {needed}, and has {answers} from {speakers}."
    if not all(answer.speaker for answer in observations):
        detail += f" Without `speaker`, {ANONYMOUS_RUN} answers count as one speaker."
    return detail


def rank_statistics(values: np.ndarray, quantiles: Sequence[float]) -> dict[Statistic, np.ndarray]:
    """Return each value's rank among the quantiles, 0 to 1 (`level`), and its distance from 0.5."""
    values = values.round(_DECIMALS)
    positions = np.searchsorted(quantiles, values, "left") + np.searchsorted(quantiles, values, "right")
    ranks = positions / (2 * len(quantiles))
    return {"level": ranks, "spread": np.abs(ranks - 0.5)}


def variance_of_mean(speakers: np.ndarray, icc: np.ndarray) -> float:
    """Return the variance of the mean of unit-variance values with intraclass correlation `icc`."""
    common = np.bincount(speakers, np.sqrt(icc))
    return float((common @ common + (1 - icc).sum()) / len(speakers) ** 2)


def _adjusted_speed(measures: Mapping[str, np.ndarray]) -> np.ndarray:
    """Divide the speech rate by the rate expected from run length, word frequency and pace variation.

    The raw rate varies with the sample of speakers, which hides audio that plays too fast. Such audio leaves
    the three predictors unchanged. The weights are a regression of log speech rate on speechocean762's
    training set.
    """
    runs, frequency = np.maximum(measures["wdpchk"], 1), measures["word_frequency"]
    expected = np.exp(0.28 * np.log(runs) + 0.12 * frequency + 0.5 * measures["pace_variation"] - 0.4)
    return measures["wpsec"] / expected


def _speaker_codes(observations: Sequence[Observation]) -> np.ndarray:
    codes: dict[str | int, int] = {}
    anonymous = np.cumsum([not answer.speaker for answer in observations]) - 1
    keys = [
        answer.speaker or int(n) // ANONYMOUS_RUN for answer, n in zip(observations, anonymous, strict=True)
    ]
    return np.array([codes.setdefault(key, len(codes)) for key in keys], int)


def _stratum(sample: Sample, rows: np.ndarray) -> Stratum:
    features = {}
    for name, column in sample.columns.items():
        present = rows & np.isfinite(column)
        if present.sum() >= _MIN_DESCRIBED and not grows_with_length(name.removeprefix(SCORE_PREFIX)):
            features[name] = _distribution(sample, column, present)
    return Stratum(answers=int(rows.sum()), speakers=len(set(sample.speakers[rows])), features=features)


def _distribution(sample: Sample, column: np.ndarray, rows: np.ndarray) -> Distribution:
    values, speakers = column[rows], sample.speakers[rows]
    quantiles = np.quantile(values.round(_DECIMALS), _LEVELS, method="nearest").tolist()
    statistics = rank_statistics(values, quantiles)
    # Ties shrink the SD of ranks below a uniform variable's, and would make one rare value look enormous.
    level = _moments(statistics["level"], speakers, min_sd=12**-0.5)
    spread = _moments(statistics["spread"], speakers, min_sd=48**-0.5)
    standard = (statistics["level"] - level.mean) / level.sd
    slopes = {
        name.removeprefix(SCORE_PREFIX): _slope(standard, scores[rows])
        for name, scores in sample.columns.items()
        if name.startswith(SCORE_PREFIX)
    }
    mean = round(float(values.mean()), _DECIMALS)
    return Distribution(mean=mean, quantiles=quantiles, level=level, spread=spread, score_slopes=slopes)


def _slope(x: np.ndarray, y: np.ndarray) -> float:
    x, y = x[np.isfinite(y)], y[np.isfinite(y)]
    if len(x) < _MIN_DESCRIBED or np.ptp(x) == 0:
        return 0.0
    return round(float(np.cov(x, y)[0, 1] / x.var(ddof=1)), _DECIMALS)


def _moments(values: np.ndarray, speakers: np.ndarray, min_sd: float) -> Moments:
    icc = _intraclass_correlation(values, speakers)
    error = variance_of_mean(speakers, np.full(len(values), icc)) ** 0.5
    mean, sd = float(values.mean()), max(float(values.std()), min_sd)
    return Moments(mean=round(mean, 4), sd=round(sd, 4), icc=round(icc, 3), error=round(error, 4))


def _intraclass_correlation(values: np.ndarray, speakers: np.ndarray) -> float:
    """Estimate the ICC by one-way ANOVA, or return a conservative 1 if too few speakers answered twice."""
    _, groups, sizes = np.unique(speakers, return_inverse=True, return_counts=True)
    if (sizes > 1).sum() < MIN_SPEAKERS or np.ptp(values) == 0:
        return 1.0
    count, means = len(values), np.bincount(groups, values) / sizes
    between = sizes @ (means - values.mean()) ** 2 / (len(sizes) - 1)
    within = ((values - means[groups]) ** 2).sum() / (count - len(sizes))
    usual_size = (count - sizes @ sizes / count) / (len(sizes) - 1)
    return float(np.clip((between - within) / (between + (usual_size - 1) * within), 0, 1))
