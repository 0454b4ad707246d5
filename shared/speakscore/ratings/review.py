"""The review queue: flagged answers, and a random audit sample of the rest."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, exists, func, select

from speakscore.db.columns import now
from speakscore.errors import NotFound
from speakscore.ratings.tables import ratings
from speakscore.responses import queries as responses
from speakscore.responses.tables import responses as responses_table
from speakscore.result import Flag

Why = Literal["flagged", "audit"]
AUDIT_KEPT = timedelta(days=7)
_ANSWER = responses_table.c


class Entry(BaseModel):
    id: str
    why: Why
    flags: list[Flag]
    speaker: str | None
    item_id: str | None
    created_at: datetime


class Queue(BaseModel):
    flagged: int
    audit: int
    items: list[Entry]
    next_cursor: str | None = Field(description="Send it as `cursor` for the next page. Null on the last.")


def _waiting(tenant: str, audit_rate: float) -> dict[Why, ColumnElement[bool]]:
    drawn = responses_table.alias()
    sample = select(drawn.c.id).where(
        drawn.c.tenant == tenant,
        drawn.c.lottery.between(0, audit_rate),
        drawn.c.created_at > now() - AUDIT_KEPT,
    )
    unrated = ~exists().where(ratings.c.response_id == _ANSWER.id)
    return {
        "flagged": (_ANSWER.tenant == tenant) & _ANSWER.needs_review,
        "audit": _ANSWER.id.in_(sample) & (_ANSWER.status == "scored") & ~_ANSWER.needs_review & unrated,
    }


def counts(conn: Connection, tenant: str, audit_rate: float) -> dict[Why, int]:
    count = select(func.count()).select_from(responses_table)
    waiting = _waiting(tenant, audit_rate)
    return {why: conn.execute(count.where(condition)).scalar_one() for why, condition in waiting.items()}


def page(
    conn: Connection, tenant: str, audit_rate: float, only: Why | None, limit: int, cursor: str | None
) -> Queue:
    """List a page of the review queue, oldest first (ids start with a timestamp)."""
    following = select(_ANSWER.id).where(_ANSWER.id > (cursor or "")).order_by(_ANSWER.id).limit(limit + 1)
    waiting = sorted(
        (response_id, why)
        for why, condition in _waiting(tenant, audit_rate).items()
        if only in (None, why)
        for response_id in conn.scalars(following.where(condition))
    )
    items = []
    for response_id, why in waiting[:limit]:
        with suppress(NotFound):  # erased this instant
            items.append(Entry.model_validate(dict(responses.result(conn, tenant, response_id), why=why)))
    sizes = counts(conn, tenant, audit_rate)
    next_cursor = waiting[limit - 1][0] if len(waiting) > limit else None
    return Queue(flagged=sizes["flagged"], audit=sizes["audit"], items=items, next_cursor=next_cursor)
