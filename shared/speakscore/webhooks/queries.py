"""Listing and replaying a tenant's callbacks."""

from collections import defaultdict
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, select, update

from speakscore.db.columns import now
from speakscore.errors import NotFound
from speakscore.webhooks.tables import callback_attempts, callback_events

State = Literal["pending", "delivered", "gone", "failed"]
_EVENT = callback_events.c


class CallbackAttempt(BaseModel):
    attempt: int
    created_at: datetime
    duration_s: float
    status: int | None = Field(description="The receiver's HTTP status.")
    error: str | None = Field(description="Why there was no status.")


class CallbackEvent(BaseModel):
    id: str = Field(description="The `webhook-id` header of every try.")
    subject: str = Field(description="The id of the answer or the test.")
    revision: int
    url: str
    state: State
    created_at: datetime
    due_at: datetime | None = Field(description="The next try, while it is pending.")
    attempts: list[CallbackAttempt]


class CallbackPage(BaseModel):
    items: list[CallbackEvent]
    next_cursor: int | None = Field(description="Send it as `cursor` for the next page. Null on the last.")


def _page(conn: Connection, conditions: list[ColumnElement[bool]], limit: int) -> CallbackPage:
    columns = (column for column in _EVENT if column.name != "body")
    rows = conn.execute(
        select(*columns).where(*conditions).order_by(_EVENT.number.desc()).limit(limit + 1)
    ).all()
    shown = rows[:limit]
    tries = select(callback_attempts).where(
        callback_attempts.c.event_number.in_([row.number for row in shown])
    )
    attempts = defaultdict(list)
    for attempt in conn.execute(tries.order_by(callback_attempts.c.attempt)):
        attempts[attempt.event_number].append(attempt._asdict())
    return CallbackPage(
        items=[
            CallbackEvent.model_validate(row._asdict() | {"attempts": attempts[row.number]}) for row in shown
        ],
        next_cursor=shown[-1].number if len(rows) > limit else None,
    )


def page(
    conn: Connection,
    tenant: str,
    state: State | None = None,
    subject: str | None = None,
    limit: int = 100,
    cursor: int | None = None,
) -> CallbackPage:
    """List a page of callback events, newest first."""
    conditions = [_EVENT.state == state] if state else []
    if subject is None:
        conditions.append(_EVENT.tenant == tenant)
    else:
        # As an expression, the tenant cannot tempt SQLite away from the subject's index.
        conditions += [_EVENT.subject == subject, _EVENT.tenant + "" == tenant]
    if cursor is not None:
        conditions.append(_EVENT.number < cursor)
    return _page(conn, conditions, limit)


def get(conn: Connection, tenant: str, event_id: str) -> CallbackEvent:
    if not (events := _page(conn, [_EVENT.tenant == tenant, _EVENT.id == event_id], 1).items):
        raise NotFound(f"There is no callback with the id {event_id!r}.")
    return events[0]


def _restart(conn: Connection, *conditions: ColumnElement[bool]) -> int:
    statement = update(callback_events).values(state="pending", due_at=now(), first_tried_at=None)
    return conn.execute(statement.where(*conditions)).rowcount


def replay(conn: Connection, tenant: str, event_id: str) -> CallbackEvent:
    """Send a callback again now, with the same id, and restart its retry period."""
    _restart(conn, _EVENT.tenant == tenant, _EVENT.id == event_id)
    return get(conn, tenant, event_id)


def replay_all(conn: Connection, tenant: str, state: State, since: datetime | None = None) -> int:
    recent = [_EVENT.created_at >= since] if since else []
    return _restart(conn, _EVENT.tenant == tenant, _EVENT.state == state, *recent)
