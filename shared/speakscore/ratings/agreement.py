"""Agreement between machine and human scores, as ETS's RSMTool defines it.

Every statistic is a function of sums over answers. A bootstrap resample is then a weighted sum of the
speakers' sums, so intervals cost little however many answers there are.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

Sums = Mapping[str, np.ndarray]

# The lowest and highest values that are usually accepted (Williamson, Xi and Breyer, 2012).
THRESHOLDS = {
    "qwk": (0.70, 1.0),
    "r": (0.70, 1.0),
    "smd": (-0.15, 0.15),
    "degradation_qwk": (-0.10, 2.0),
    "degradation_r": (-0.10, 2.0),
}
GROUP_THRESHOLDS = {"smd": (-0.10, 0.10)}
MIN_SPEAKERS_FOR_INTERVALS = 5
_RESAMPLES_AT_ONCE = 100
_NO_VARIANCE = 1e-9


@dataclass(frozen=True)
class AgreementEstimate:
    value: float | None  # None where it is undefined, as r is without variance
    low: float | None = None  # with `high`, a 95% interval
    high: float | None = None
    passed: bool | None = None  # None where there is no usual threshold, or no value


@dataclass(frozen=True)
class Agreement:
    answers: int
    multiply_rated: int
    statistics: dict[str, AgreementEstimate]
    groups: dict[str, "Agreement"] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        """Whether there was enough data and no statistic fails, overall or in any group."""
        estimates = [
            statistic for part in (self, *self.groups.values()) for statistic in part.statistics.values()
        ]
        return self.statistics["r"].value is not None and all(
            estimate.passed is not False for estimate in estimates
        )


def rounded(scores: ArrayLike) -> np.ndarray:
    """Round scores half up.

    The mean of two raters often ends in a half, and rounding to even would favour even scores.
    """
    return np.floor(np.asarray(scores, float) + 0.5)


def independent_ratings(ratings: Iterable[tuple[float, bool]]) -> list[float]:
    """From each rating and whether it is final. Whoever settles an answer may have seen the other ratings."""
    ratings = list(ratings)
    return [value for value, final in ratings if not final] or [value for value, _ in ratings]


def rating_matrix(ratings: Sequence[Sequence[float]]) -> np.ndarray:
    """Return a matrix with a row for each answer: its ratings, padded with NaN."""
    matrix = np.full((len(ratings), max([2, *map(len, ratings)])), np.nan)
    for row, answer_ratings in zip(matrix, ratings, strict=True):
        present = [rating for rating in answer_ratings if rating == rating]
        row[: len(present)] = present
    return matrix


def measure_agreement(
    machine: ArrayLike,
    human: ArrayLike,
    *,
    ratings: Sequence[Sequence[float]] | None = None,
    speakers: Sequence[Hashable] | None = None,
    groups: Mapping[str, ArrayLike] | None = None,
    resamples: int = 0,
) -> Agreement:
    """Compute the agreement statistics between machine and human scores.

    `ratings` holds each answer's individual ratings, and `groups` a mask over the answers for each group.
    Confidence intervals come from `resamples` bootstrap resamples of speakers. An answer whose speaker is
    None is its own cluster.
    """
    machine, human = np.asarray(machine, float), np.asarray(human, float)
    count = len(machine)
    terms = _terms(machine, human, rating_matrix([()] * count if ratings is None else ratings))
    clusters = cluster_numbers([None] * count if speakers is None else speakers)
    masks = {name: np.asarray(mask, bool) for name, mask in (groups or {}).items()}
    everyone, *others = _resampled_sums(terms, clusters, [np.ones(count, bool), *masks.values()], resamples)

    def summarise(sums: Sums, mask: np.ndarray, population: Sums | None) -> Agreement:
        with np.errstate(divide="ignore", invalid="ignore"):
            statistics = _statistics(sums, population)
        thresholds = THRESHOLDS if population is None else GROUP_THRESHOLDS
        draws = None if len(np.unique(clusters[mask])) >= MIN_SPEAKERS_FOR_INTERVALS else 1
        estimates = {
            name: _estimate(values[:draws], thresholds.get(name)) for name, values in statistics.items()
        }
        return Agreement(int(sums["n"][0]), int(sums["human n"][0]), estimates)

    overall = summarise(everyone, np.ones(count, bool), None)
    for (name, mask), sums in zip(masks.items(), others, strict=True):
        overall.groups[name] = summarise(sums, mask, everyone)
    return overall


def cluster_numbers(speakers: Sequence[Hashable]) -> np.ndarray:
    """Number the speakers 0, 1, 2... in order of appearance. Each None gets a number of its own."""
    numbers: dict[Hashable, int] = {}
    keys = (object() if speaker is None else speaker for speaker in speakers)
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def _pair_terms(prefix: str, scores: np.ndarray, reference: np.ndarray) -> dict[str, np.ndarray]:
    present = ~np.isnan(scores + reference)
    difference = np.abs(rounded(scores) - rounded(reference))
    terms = {
        "n": present,
        "x": scores,
        "y": reference,
        "xx": scores**2,
        "yy": reference**2,
        "xy": scores * reference,
        "exact": difference == 0,
        "adjacent": difference <= 1,
    }
    return {prefix + name: np.where(present, term, 0.0) for name, term in terms.items()}


def _terms(machine: np.ndarray, human: np.ndarray, ratings: np.ndarray) -> dict[str, np.ndarray]:
    raters = (~np.isnan(ratings)).sum(axis=1)
    mean = np.nansum(ratings, axis=1) / np.maximum(raters, 1)
    first = np.where(raters > 1, ratings[:, 0], np.nan)
    return {
        **_pair_terms("", machine, human),
        **_pair_terms("human ", ratings[:, 1], first),
        **_pair_terms("single ", machine, first),
        "rated": raters > 0,
        "ratings": raters,
        "ratings squared": raters**2,
        "total": raters * mean,
        "squares": raters * mean**2,
        "within": np.nansum((ratings - mean[:, None]) ** 2, axis=1),
        "errors": raters * (mean - machine) ** 2,
    }


def _resampled_sums(terms: Sums, clusters: np.ndarray, masks: list[np.ndarray], resamples: int) -> list[Sums]:
    """Sum each term under each mask: first over the original data, then over each resample."""
    size = int(clusters.max(initial=-1)) + 1
    table = np.column_stack(list(terms.values())).astype(float)
    parts = []
    for mask in masks:
        members, rows = np.unique(clusters[mask], return_inverse=True)
        membership = csr_array((np.ones(len(rows)), (rows, np.arange(len(rows)))), (len(members), len(rows)))
        parts.append((members, membership @ table[mask]))
    sums = [[by_speaker.sum(axis=0, keepdims=True)] for _, by_speaker in parts]
    random = np.random.default_rng(0)
    for done in range(0, resamples if size else 0, _RESAMPLES_AT_ONCE):
        draws = random.integers(size, size=(min(_RESAMPLES_AT_ONCE, resamples - done), size))
        weights = np.array([np.bincount(draw, minlength=size) for draw in draws], float)
        for collected, (members, by_speaker) in zip(sums, parts, strict=True):
            collected.append(weights[:, members] @ by_speaker)
    return [dict(zip(terms, np.vstack(collected).T, strict=True)) for collected in sums]


def _positive(values: np.ndarray) -> np.ndarray:
    return np.where(values > _NO_VARIANCE, values, np.nan)


def _pair_statistics(sums: Sums, prefix: str) -> dict[str, np.ndarray]:
    count = sums[prefix + "n"]
    x, y, xx, yy, xy = (sums[prefix + name] / count for name in ("x", "y", "xx", "yy", "xy"))
    variance_x, variance_y, covariance = np.maximum(xx - x**2, 0), np.maximum(yy - y**2, 0), xy - x * y
    unbiased = count / _positive(count - 1)
    return {
        "exact": sums[prefix + "exact"] / count,
        "adjacent": sums[prefix + "adjacent"] / count,
        "r": np.clip(covariance / np.sqrt(_positive(variance_x) * _positive(variance_y)), -1, 1),
        "qwk": np.clip(2 * covariance / _positive(variance_x + variance_y + (x - y) ** 2), -1, 1),
        "rmse": np.sqrt(np.maximum(xx + yy - 2 * xy, 0)),
        "smd": (x - y) / np.sqrt(_positive(variance_y) * unbiased),
        "machine_mean": x,
        "machine_sd": np.sqrt(variance_x * unbiased),
        "rating_mean": y,
        "rating_sd": np.sqrt(variance_y * unbiased),
    }


def _prmse(sums: Sums) -> np.ndarray:
    """Compute the PRMSE of Loukina et al. (2020). Rater error comes from answers with several ratings."""
    answers, ratings = sums["rated"], sums["ratings"]
    rater_error = sums["within"] / _positive(ratings - answers)
    between = sums["squares"] - sums["total"] ** 2 / ratings - (answers - 1) * rater_error
    true_variance = between / _positive(ratings - sums["ratings squared"] / ratings)
    return 1 - (sums["errors"] - answers * rater_error) / ratings / _positive(true_variance)


def _statistics(sums: Sums, population: Sums | None) -> dict[str, np.ndarray]:
    statistics, humans, single = (_pair_statistics(sums, prefix) for prefix in ("", "human ", "single "))
    if population is not None:
        everyone = _pair_statistics(population, "")
        machine_z, rating_z = (
            (statistics[f"{side}_mean"] - everyone[f"{side}_mean"])
            / _positive(everyone[f"{side}_sd"] ** 2) ** 0.5
            for side in ("machine", "rating")
        )
        statistics["smd"] = machine_z - rating_z
    statistics["prmse"] = _prmse(sums)
    statistics |= {f"human_{name}": humans[name] for name in ("exact", "adjacent", "r", "qwk")}
    return statistics | {f"degradation_{name}": single[name] - humans[name] for name in ("r", "qwk")}


def _estimate(values: np.ndarray, accepted: tuple[float, float] | None) -> AgreementEstimate:
    if not np.isfinite(values[0]):
        return AgreementEstimate(None)
    value, draws = float(values[0]), values[1:][np.isfinite(values[1:])]
    low, high = np.quantile(draws, [0.025, 0.975]).tolist() if len(draws) else (None, None)
    return AgreementEstimate(
        value, low, high, None if accepted is None else accepted[0] <= value <= accepted[1]
    )
