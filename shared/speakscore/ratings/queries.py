"""Storing and reading human ratings of answers."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, Row, delete, select, update

from speakscore.db.columns import now
from speakscore.db.engine import upsert
from speakscore.errors import Conflict, NotFound, Refusal
from speakscore.models import queries as bundles
from speakscore.ratings.tables import ratings
from speakscore.responses import queries as responses
from speakscore.responses.queries import UNFINISHED, Response
from speakscore.responses.tables import responses as responses_table
from speakscore.tenants import raters

Scale = tuple[float, float]


class RevisionPassed(Conflict):
    code = "revision_passed"


@dataclass(frozen=True)
class Rating:
    rater: str
    scores: dict[str, float]
    scales: dict[str, Scale] = field(default_factory=dict)  # where they are not those of the answer's model
    final: bool = False
    revision: int | None = None  # the one that the rater saw
    comment: str | None = None  # None leaves the rater's earlier one


@dataclass(frozen=True)
class Mark:
    """One rater's value for one trait."""

    rater: str
    trait: str
    value: float
    scale: Scale | None
    final: bool
    comment: str | None
    created_at: datetime


@dataclass(frozen=True)
class RatedResponse:
    response: Response
    marks: list[Mark]  # by rater


def _mark(row: Row) -> Mark:
    scale = None if row.scale_low is None else (row.scale_low, row.scale_high)
    return Mark(row.rater, row.trait, row.value, scale, row.final, row.comment, row.created_at)


def _check(rating: Rating, scales: dict[str, Scale]) -> None:
    spellings = {trait.casefold(): trait for trait in scales}
    for trait, value in rating.scores.items():
        if trait not in scales and (known := spellings.get(trait.casefold())):
            raise Refusal(f"The trait is written {known!r}, unlike {trait!r}.")
        if not math.isfinite(value):
            raise Refusal(f"The rating for {trait!r} is {value}, which is not a number.")
        if trait not in scales:
            if rating.final:
                raise Refusal(
                    f"The model has no trait {trait!r}, so a final rating must give it in `scales`."
                )
            continue
        low, high = scales[trait]
        if not low < high:
            raise Refusal(f"The scale of {trait!r} must rise, unlike {low:g} to {high:g}.")
        if not low <= value <= high:
            raise Refusal(
                f"The rating {value:g} for {trait!r} is off its scale of {low:g} to {high:g}. "
                "If the rater used another scale, give it in `scales`."
            )


def _check_revision(response: Response, seen: int | None) -> None:
    shown = response.revision + (response.status in UNFINISHED)
    if seen not in (None, shown):
        raise RevisionPassed(
            f"The answer is at revision {shown}, and this rating is of revision {seen}, so it was not saved. "
            "Look at the answer again: someone may have settled it."
        )


def record(
    conn: Connection, tenant: str, response_id: str, rating: Rating, *, borderline: bool = False
) -> bool:
    """Store a rating, and return whether a final rating changed.

    A rater's later value for a trait replaces the earlier one. A repeat changes nothing, and so passes
    whatever revision it names.
    """
    rater = raters.register(conn, tenant, rating.rater)
    response = responses.get(conn, tenant, response_id, lock=True)
    if rating.final and response.status in UNFINISHED:
        raise Conflict("The answer has no result to settle yet.")
    traits = bundles.by_id(conn, response.bundle_id).manifest.traits if response.bundle_id else {}
    scales = traits | rating.scales
    _check(rating, scales)

    of_answer = ratings.c.response_id == response_id
    rows = conn.execute(select(ratings).where(of_answer)).all()
    flagged = rows[0].flagged if rows else response.needs_review or borderline
    previous = {row.trait: _mark(row) for row in rows if row.rater == rater}
    comment = next((mark.comment for mark in previous.values() if mark.comment), None)
    if rating.comment is not None:
        comment = rating.comment.strip() or None
        conn.execute(update(ratings).where(of_answer, ratings.c.rater == rater).values(comment=comment))
    settles, moment = False, now()
    for trait, value in rating.scores.items():
        scale, before = scales.get(trait), previous.get(trait)
        if before and (before.value, before.scale) == (value, scale) and before.final >= rating.final:
            continue
        _check_revision(response, rating.revision)
        if before and before.final and not rating.final:
            raise Conflict(f"{rater!r} settled {trait!r}, so the correction must be final too.")
        if rating.final:
            conn.execute(update(ratings).where(of_answer, ratings.c.trait == trait).values(final=False))
            settles = True
        low, high = scale or (None, None)
        values: dict[str, object] = {"value": value, "scale_low": low, "scale_high": high}
        values |= {"final": rating.final, "comment": comment, "created_at": moment}
        conn.execute(
            upsert(conn, ratings)
            .values(response_id=response_id, rater=rater, trait=trait, tenant=tenant, flagged=flagged)
            .values(values)
            .on_conflict_do_update(index_elements=["response_id", "rater", "trait"], set_=values)
        )
    return settles


def _locked_marks(
    conn: Connection, tenant: str, response_id: str, rater: str, trait: str | None
) -> ColumnElement[bool]:
    """Lock an answer, and return the condition for one rater's marks on it."""
    responses.get(conn, tenant, response_id, lock=True)
    marks = (ratings.c.response_id == response_id) & (ratings.c.rater == raters.spelling(conn, tenant, rater))
    return marks if trait is None else marks & (ratings.c.trait == trait)


def withdraw(conn: Connection, tenant: str, response_id: str, rater: str, trait: str) -> None:
    """Delete a rater's rating of a trait, unless it is final: a result depends on that."""
    conn.execute(
        delete(ratings).where(_locked_marks(conn, tenant, response_id, rater, trait), ~ratings.c.final)
    )


def remove(conn: Connection, tenant: str, response_id: str, rater: str, trait: str | None) -> bool:
    """Delete a rater's rating of one trait or of all, and return whether a final rating went."""
    removal = delete(ratings).where(_locked_marks(conn, tenant, response_id, rater, trait))
    if not (finals := conn.scalars(removal.returning(ratings.c.final)).all()):
        raise NotFound(f"{rater!r} has not rated {repr(trait) + ' in ' if trait else ''}this answer.")
    return any(finals)


def marks(conn: Connection, tenant: str, response_id: str) -> list[Mark]:
    responses.get(conn, tenant, response_id)
    query = select(ratings).where(ratings.c.response_id == response_id)
    return [_mark(row) for row in conn.execute(query.order_by(ratings.c.rater, ratings.c.trait))]


def rated_answers(conn: Connection, tenant: str) -> list[RatedResponse]:
    """List the tenant's rated answers with their ratings, oldest first."""
    by_answer: dict[str, list[Mark]] = defaultdict(list)
    for row in conn.execute(select(ratings).where(ratings.c.tenant == tenant).order_by(ratings.c.rater)):
        by_answer[row.response_id].append(_mark(row))
    is_rated = responses_table.c.id.in_(select(ratings.c.response_id).where(ratings.c.tenant == tenant))
    rows = conn.execute(responses.RESPONSES.where(is_rated).order_by(responses_table.c.id))
    return [RatedResponse(responses.from_row(row), by_answer[row.id]) for row in rows]
