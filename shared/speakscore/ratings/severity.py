"""Each rater's severity, and agreement with the other raters and with the machine."""

from collections import defaultdict
from datetime import datetime
from statistics import fmean

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy import Connection, Text, cast, select

from speakscore.ratings.agreement import measure_agreement
from speakscore.ratings.tables import ratings
from speakscore.responses.tables import responses, revisions
from speakscore.result import Score, Settlement

MAX_RATINGS = 20_000
_Z_95 = 1.96
Marks = dict[str, float]  # of one answer and trait, by rater


class Comparison(BaseModel):
    answers: int
    difference: float = Field(description="The rater's mean less the other side's, in points.")
    exact: float | None
    adjacent: float | None
    r: float | None


class RaterStatistics(BaseModel):
    rater: str
    trait: str
    scale: tuple[float, float] | None
    answers: int
    severity: float | None = Field(
        description="Points below the average rater on the same answers. Null until one is shared."
    )
    severity_margin: float | None = Field(description="Half the width of its 95% confidence interval.")
    with_raters: Comparison | None = Field(description="Against each other rating of the same answers.")
    with_machine: Comparison | None = Field(description="On the answers that no flag or cut score chose.")


class _Scored(BaseModel):
    scores: dict[str, Score] | None
    settled: Settlement | None = None


def severities(answers: list[Marks]) -> dict[str, tuple[float, float | None]]:
    """Estimate each rater's severity and its standard error, from the answers that raters share.

    Least squares fits `mark = answer - severity`, so a rater is not blamed for weak answers or a lenient
    partner. Severities sum to 0 among raters whom shared answers link.
    """
    shared = [marks for marks in answers if len(marks) > 1]
    column = {name: index for index, name in enumerate(sorted({name for marks in shared for name in marks}))}
    normal, target = np.zeros((len(column), len(column))), np.zeros(len(column))
    squares, contrasts = 0.0, 0
    for marks in shared:
        columns, below_mean = (
            [column[name] for name in marks],
            fmean(marks.values()) - np.array([*marks.values()]),
        )
        normal[np.ix_(columns, columns)] += np.eye(len(marks)) - 1 / len(marks)
        target[columns] += below_mean
        squares, contrasts = squares + below_mean @ below_mean, contrasts + len(marks) - 1
    inverse = np.linalg.pinv(normal, rtol=1e-9, hermitian=True)
    severity = inverse @ target
    freedom = contrasts - round(np.trace(inverse @ normal))
    variance = max(0.0, float(squares - severity @ target)) / max(int(freedom), 1)
    return {
        name: (
            float(severity[index]),
            float(np.sqrt(variance * inverse[index, index])) if freedom > 0 else None,
        )
        for name, index in column.items()
    }


def _compare(pairs: list[tuple[float, float]], answers: int) -> Comparison | None:
    if not pairs:
        return None
    own, other = np.transpose(pairs)
    statistics = measure_agreement(own, other).statistics
    figures = {name: statistics[name].value for name in ("exact", "adjacent", "r")}
    return Comparison(answers=answers, difference=float(np.mean(own - other)), **figures)


def _machine_scores(conn: Connection, response_ids: set[str]) -> dict[str, dict[str, Score]]:
    latest = (revisions.c.response_id == responses.c.id) & (revisions.c.revision == responses.c.revision)
    query = select(responses.c.id, cast(revisions.c.result, Text)).join(revisions, latest)
    scores = {}
    for response_id, text in conn.execute(query.where(responses.c.id.in_(response_ids))):
        result = _Scored.model_validate_json(text)
        scores[response_id] = (result.settled.machine_scores if result.settled else result.scores) or {}
    return scores


def rater_statistics(conn: Connection, tenant: str, since: datetime) -> list[RaterStatistics]:
    """Describe each rater on each trait and scale, from the latest ratings.

    A final rating counts among the rater's answers and in no comparison, since it was not given blind.
    """
    query = select(ratings).where(ratings.c.tenant == tenant, ratings.c.created_at > since)
    rows = conn.execute(query.order_by(ratings.c.created_at.desc()).limit(MAX_RATINGS)).all()
    machine = _machine_scores(conn, {row.response_id for row in rows if not (row.final or row.flagged)})
    by_trait = defaultdict(list)
    for row in rows:
        by_trait[row.trait, None if row.scale_low is None else (row.scale_low, row.scale_high)].append(row)
    described = []
    for (trait, scale), trait_rows in by_trait.items():
        by_answer: dict[str, Marks] = defaultdict(dict)
        by_rater = defaultdict(list)
        for row in trait_rows:
            by_rater[row.rater].append(row)
            if not row.final:
                by_answer[row.response_id][row.rater] = row.value
        estimates = severities(list(by_answer.values()))
        for rater, rated in by_rater.items():
            independent = [row for row in rated if not row.final]
            with_raters = [
                (row.value, value)
                for row in independent
                for other, value in by_answer[row.response_id].items()
                if other != rater
            ]
            with_machine = [
                (row.value, score.value)
                for row in independent
                if (score := machine.get(row.response_id, {}).get(trait)) and score.scale == scale
            ]
            severity, error = estimates.get(rater, (None, None))
            described.append(
                RaterStatistics(
                    rater=rater,
                    trait=trait,
                    scale=scale,
                    answers=len(rated),
                    severity=severity,
                    severity_margin=error and _Z_95 * error,
                    with_raters=_compare(
                        with_raters, sum(len(by_answer[r.response_id]) > 1 for r in independent)
                    ),
                    with_machine=_compare(with_machine, len(with_machine)),
                )
            )
    return sorted(described, key=lambda entry: (entry.trait, entry.rater))
