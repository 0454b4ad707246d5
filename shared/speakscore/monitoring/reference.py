"""A drift reference: what a population's measures and scores look like, small enough to ship in a bundle.

Values are compared by their rank in the reference, so units, skew and outliers do not matter. Answers are
grouped by speaker throughout, because one speaker's answers are not independent.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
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

LEVELS = (np.arange(50) + 0.5) / 50  # of the stored quantiles
_DECIMALS = 3  # results round their measures; rounding both sides alike keeps ties tied
_MIN_DESCRIBED = 20  # answers, to describe a distribution at all
# An answer has one of these only if it was given a prompt, a topic, samples or keywords.
_OF_A_QUESTION = {"prompt_similarity", "sample_similarity", "keyword_coverage", "content"}


@dataclass(frozen=True)
class Observation:
    """One answer that was scored or refused."""

    measures: Mapping[str, float]
    scores: Mapping[str, float] = field(default_factory=dict)
    speaker: str | None = None
    duration_s: float = 0.0
    has_text: bool = True  # to be read aloud
    item: str | None = None  # its id, or else its text or prompt
    refusal: str | None = None  # the reason's code

    @property
    def is_open(self) -> bool:
        """Whether it is in the speaker's own words. A short answer to no question is taken as read."""
        asked = self.item or _OF_A_QUESTION & {*self.measures, *self.scores}
        return not self.has_text and bool(asked or self.duration_s >= LONG_FROM_S)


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
    # Where this is set, `strata` describes read speech alone. Otherwise it stands for every answer.
    open_strata: dict[Length, Stratum] | None = None
    refused_share: float | None = None

    @classmethod
    def of(cls, observations: Sequence[Observation]) -> "Reference":
        """Describe a period of traffic, with its open answers apart from its read ones."""
        answers = scored(observations)
        return cls(
            strata=_strata([answer for answer in answers if not answer.is_open]),
            open_strata=_strata([answer for answer in answers if answer.is_open]),
            refused_share=1 - len(answers) / len(observations) if observations else None,
        )

    @property
    def every_stratum(self) -> list[Stratum]:
        return [*self.strata.values(), *(self.open_strata or {}).values()]

    def matching(self, sample: "Sample") -> Iterator[tuple[Stratum, np.ndarray]]:
        """Yield each stratum with the sample's rows of the same kind and length."""
        is_open = sample.is_open & (self.open_strata is not None)
        for strata, kind in ((self.strata, ~is_open), (self.open_strata or {}, is_open)):
            for length, stratum in strata.items():
                yield stratum, kind & sample.rows_of(length)


@dataclass(frozen=True)
class Sample:
    """Observations arranged as columns, with NaN where an answer lacks a feature."""

    columns: dict[str, np.ndarray]
    speakers: np.ndarray  # small integers
    items: np.ndarray  # the same, with one of its own for an answer that names none
    is_long: np.ndarray
    is_open: np.ndarray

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
        is_open = np.array([answer.is_open for answer in observations], bool)
        items = _codes(answer.item or row for row, answer in enumerate(observations))
        return cls(columns, speaker_codes(observations), items, is_long, is_open)

    def rows_of(self, length: Length) -> np.ndarray:
        return np.ones_like(self.is_long) if length == "any" else self.is_long == (length == "long")


def build_reference(observations: Sequence[Observation]) -> dict[str, Any]:
    """Build a bundle's `reference` document. Scores must be out-of-fold, to be comparable with live ones."""
    return Reference(strata=_strata(observations)).model_dump(exclude_none=True)


def scored(observations: Sequence[Observation]) -> list[Observation]:
    return [answer for answer in observations if not answer.refusal]


def shortage(observations: Sequence[Observation]) -> str | None:
    """Explain why these answers are too few to test for drift, or return None if they are enough."""
    observations = scored(observations)
    answers, speakers = len(observations), len(set(speaker_codes(observations)))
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


def variance_of_mean(speakers: np.ndarray, icc: np.ndarray, items: np.ndarray | None = None) -> float:
    """Return the variance of the mean of unit-variance values with intraclass correlation `icc`.

    With `items`, all variance that is not the speakers' is cautiously put down to the items.
    """
    by_speaker = np.bincount(speakers, np.sqrt(icc))
    rest = np.sqrt(1 - icc) if items is None else np.bincount(items, np.sqrt(1 - icc))
    return float((by_speaker @ by_speaker + rest @ rest) / len(speakers) ** 2)


def _adjusted_speed(measures: Mapping[str, np.ndarray]) -> np.ndarray:
    """Divide the speech rate by the rate expected from run length, word frequency and pace variation.

    The raw rate varies with the sample of speakers, which hides audio that plays too fast. Such audio leaves
    the three predictors unchanged. The weights are a regression of log speech rate on speechocean762's
    training set.
    """
    runs, frequency = np.maximum(measures["wdpchk"], 1), measures["word_frequency"]
    expected = np.exp(0.28 * np.log(runs) + 0.12 * frequency + 0.5 * measures["pace_variation"] - 0.4)
    return measures["wpsec"] / expected


def _codes(keys: Iterable[str | int]) -> np.ndarray:
    codes: dict[str | int, int] = {}
    return np.array([codes.setdefault(key, len(codes)) for key in keys], int)


def speaker_codes(observations: Sequence[Observation]) -> np.ndarray:
    anonymous = np.cumsum([not answer.speaker for answer in observations]) - 1
    return _codes(
        answer.speaker or int(n) // ANONYMOUS_RUN for answer, n in zip(observations, anonymous, strict=True)
    )


def _strata(observations: Sequence[Observation]) -> dict[Length, Stratum]:
    if len(observations) < _MIN_DESCRIBED:
        return {}
    sample = Sample.of(observations)
    both = min(sample.is_long.sum(), (~sample.is_long).sum()) >= _MIN_DESCRIBED
    lengths: tuple[Length, ...] = ("short", "long") if both else ("any",)
    return {length: _stratum(sample, sample.rows_of(length)) for length in lengths}


def _stratum(sample: Sample, rows: np.ndarray) -> Stratum:
    features = {}
    for name, column in sample.columns.items():
        present = rows & np.isfinite(column)
        if present.sum() >= _MIN_DESCRIBED and not grows_with_length(name.removeprefix(SCORE_PREFIX)):
            features[name] = _distribution(sample, column, present)
    return Stratum(answers=int(rows.sum()), speakers=len(set(sample.speakers[rows])), features=features)


def _distribution(sample: Sample, column: np.ndarray, rows: np.ndarray) -> Distribution:
    values, speakers = column[rows], sample.speakers[rows]
    quantiles = np.quantile(values.round(_DECIMALS), LEVELS, method="nearest").tolist()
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
