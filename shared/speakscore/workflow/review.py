"""The review queue: which answers wait for a rater, why, and in what order."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Literal, get_args

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, Select, exists, func, literal, select, tuple_

from speakscore.db.columns import now
from speakscore.errors import NotFound, Refusal
from speakscore.ratings.tables import ratings, review_claims
from speakscore.responses import queries as responses
from speakscore.responses.tables import responses as responses_table
from speakscore.result import Flag
from speakscore.settings.monitor import monitor_settings
from speakscore.settings.review import review_settings
from speakscore.sittings.tables import sitting_turns

# In the order in which they are handed out. An answer waits for the first that applies.
Why = Literal["flagged", "borderline", "third", "second", "audit"]
SAMPLE_KEPT = timedelta(days=7)
_NO_MARGIN = 2.0  # sorts after every borderline answer, whose margin is at most 1
_ANSWER, _TURN, _RATING = responses_table.c, sitting_turns.c, ratings.c


class Entry(BaseModel):
    id: str
    why: Why
    flags: list[Flag]
    speaker: str | None
    item_id: str | None
    claimed_by: str | None = Field(description="The rater who has it in hand.")
    created_at: datetime


class Queue(BaseModel):
    total: int
    flagged: int
    borderline: int
    third: int
    second: int
    audit: int
    items: list[Entry]
    next_cursor: str | None = Field(description="Send it as `cursor` for the next page. Null on the last.")


def _double_rated(tenant: str, raters: int) -> Select:
    """Select the unsettled answers in the double-rated share that so many raters have rated, one lately."""
    lately = select(_RATING.response_id).where(
        _RATING.tenant == tenant, _RATING.created_at > now() - SAMPLE_KEPT
    )
    return (
        select(_RATING.response_id)
        .where(_RATING.response_id.in_(lately.correlate(None)))
        .group_by(_RATING.response_id)
        .having(func.count(_RATING.rater.distinct()) == raters, func.count().filter(_RATING.final) == 0)
    )


def _far_apart() -> ColumnElement[bool]:
    """Whether two ratings of an answer, of one trait on one scale, differ by more than the setting allows."""
    one, other = ratings.alias().c, ratings.alias().c
    allowed = review_settings().third_rating_gap * (one.scale_high - one.scale_low) + 1e-9
    same = [one[name] == other[name] for name in ("response_id", "trait", "scale_low", "scale_high")]
    return exists().where(one.response_id == _ANSWER.id, *same, one.value - other.value > allowed)


def waiting(tenant: str) -> dict[Why, Select]:
    """Return, for each reason in use, a query of the ids and margins of the answers that wait for it."""
    double_rate = review_settings().double_rating_rate
    drawn = responses_table.alias().c
    sample = select(drawn.id).where(
        drawn.tenant == tenant,
        drawn.lottery.between(0, max(monitor_settings().audit_rate, double_rate)),
        drawn.created_at > now() - SAMPLE_KEPT,
    )
    answers = select(_ANSWER.id, literal(_NO_MARGIN).label("margin"))
    borderline = (_TURN.response_id == _ANSWER.id) & (_TURN.margin >= 0)
    others = answers.where(~_ANSWER.needs_review, _ANSWER.status == "scored", ~exists().where(borderline))
    queries: dict[Why, Select] = {
        "flagged": answers.where(_ANSWER.tenant == tenant, _ANSWER.needs_review),
        "borderline": select(_ANSWER.id, _TURN.margin).where(
            borderline, _TURN.tenant == tenant, ~_ANSWER.needs_review
        ),
    }
    if double_rate:
        share = others.where(_ANSWER.lottery <= double_rate)
        queries["third"] = share.where(_ANSWER.id.in_(_double_rated(tenant, 2)), _far_apart())
        queries["second"] = share.where(_ANSWER.id.in_(_double_rated(tenant, 1)))
    queries["audit"] = others.where(
        _ANSWER.id.in_(sample), ~exists().where(_RATING.response_id == _ANSWER.id)
    )
    return queries


def in_order(query: Select) -> Select:
    """Sort a `waiting` query: nearest to a cut score first, then oldest (ids start with a time)."""
    return query.order_by("margin", _ANSWER.id)


def why_waiting(conn: Connection, tenant: str, response_id: str) -> Why | None:
    queries = waiting(tenant).items()
    return next((why for why, query in queries if conn.scalar(query.where(_ANSWER.id == response_id))), None)


def counts(conn: Connection, tenant: str) -> dict[Why, int]:
    sizes: dict[Why, int] = dict.fromkeys(get_args(Why), 0)
    for why, query in waiting(tenant).items():
        sizes[why] = conn.execute(select(func.count()).select_from(query.subquery())).scalar_one()
    return sizes


def in_hand() -> ColumnElement[bool]:
    """Whether a claim keeps its answer from the other raters."""
    return ~review_claims.c.skipped & (review_claims.c.expires_at > now())


def _after(query: Select, cursor: str | None) -> Select:
    if cursor is None:
        return query
    margin, _, response_id = cursor.rpartition("_")
    try:
        position = tuple_(literal(float(margin or _NO_MARGIN)), literal(response_id))
    except ValueError:
        raise Refusal(f"{cursor!r} is not a cursor from an earlier page.") from None
    return query.where(tuple_(query.selected_columns.margin, _ANSWER.id) > position)


def page(conn: Connection, tenant: str, only: Why | None, limit: int, cursor: str | None) -> Queue:
    """List a page of the queue: borderline answers, nearest first, and then the rest, oldest first."""
    listed = sorted(
        (margin, response_id, why)
        for why, query in waiting(tenant).items()
        if only in (None, why)
        for response_id, margin in conn.execute(in_order(_after(query, cursor)).limit(limit + 1))
    )
    claims = select(review_claims.c.response_id, review_claims.c.rater)
    holders = {
        row[0]: row[1] for row in conn.execute(claims.where(review_claims.c.tenant == tenant, in_hand()))
    }
    items = []
    for _, response_id, why in listed[:limit]:
        with suppress(NotFound):  # erased this instant
            result = responses.result(conn, tenant, response_id)
            items.append(Entry.model_validate(dict(result, why=why, claimed_by=holders.get(response_id))))
    sizes = counts(conn, tenant)
    next_cursor = "{}_{}".format(*listed[limit - 1]) if len(listed) > limit else None
    return Queue.model_validate(
        {"total": sum(sizes.values()), "items": items, "next_cursor": next_cursor} | sizes
    )
