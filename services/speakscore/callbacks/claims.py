"""Leasing due events from the outbox, and recording how each delivery attempt ended."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from http import HTTPStatus
from typing import Any

from sqlalchemy import Connection, Row, Select, bindparam, func, insert, select, update

from speakscore.callbacks.sender import Reply
from speakscore.db.columns import now
from speakscore.db.engine import upsert
from speakscore.responses.tables import revisions, stage_runs
from speakscore.result import drop_phones
from speakscore.tenants.signing import secrets_in_force
from speakscore.webhooks.queries import State
from speakscore.webhooks.tables import callback_attempts, callback_events

_EVENT = callback_events.c


@dataclass(frozen=True)
class Delivery:
    """One attempt to deliver one event."""

    number: int
    id: str
    tenant: str
    subject: str
    receiver: str
    attempt: int
    was_due_at: datetime
    first_tried_at: datetime
    started_at: datetime
    leased_until: datetime
    url: str = field(repr=False)
    body: bytes = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)


@dataclass(frozen=True)
class Outcome:
    delivery: Delivery
    reply: Reply
    ended_at: datetime
    retry_at: datetime | None

    @property
    def state(self) -> State:
        if self.reply.delivered:
            return "delivered"
        if self.reply.gone:
            return "gone"
        return "pending" if self.retry_at else "failed"


def _due_receivers_query() -> Select[str, str]:
    """Build a query that skips through the index by receiver, so one's backlog costs the others nothing."""
    waiting = _EVENT.due_at.is_not(None)
    steps = select(func.min(_EVENT.receiver).label("receiver")).where(waiting).cte(recursive=True)
    following = select(func.min(_EVENT.receiver)).where(waiting, _EVENT.receiver > steps.c.receiver)
    steps = steps.union_all(
        select(following.correlate(steps).scalar_subquery()).where(steps.c.receiver != "")
    )
    due_times = select(_EVENT.due_at).where(waiting, _EVENT.receiver == steps.c.receiver).correlate(steps)
    head = due_times.order_by(_EVENT.due_at).limit(1)
    tenant, due_at = head.with_only_columns(_EVENT.tenant).scalar_subquery(), head.scalar_subquery()
    return select(steps.c.receiver, tenant).where(due_at <= bindparam("now")).order_by(due_at)


_DUE_RECEIVERS = _due_receivers_query()
_ITS_REVISION = (revisions.c.response_id == _EVENT.response_id) & (revisions.c.revision == _EVENT.revision)
_LAST_STATUS = select(callback_attempts.c.status).where(
    callback_attempts.c.event_number == _EVENT.number, callback_attempts.c.attempt == _EVENT.attempts
)
_DUE_EVENTS = (
    select(callback_events, select(revisions.c.result).where(_ITS_REVISION).scalar_subquery().label("result"))
    .add_columns(_LAST_STATUS.scalar_subquery().label("last_status"))
    .where(_EVENT.receiver == bindparam("receiver"), _EVENT.due_at <= bindparam("now"))
    .order_by(_EVENT.due_at)
    .with_for_update(skip_locked=True)
)


def due_receivers(conn: Connection) -> dict[str, str]:
    """Map each receiver with a due event to its tenant, the longest waiting first."""
    return dict(conn.execute(_DUE_RECEIVERS, {"now": now()}).all())


def _body(event: Row[Any]) -> str:
    """Return what to send. Phones are most of a result, so a receiver that found it too large gets none."""
    if event.body:
        return str(event.body)
    if event.last_status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        drop_phones(event.result)
    return json.dumps(event.result)


def claim(conn: Connection, counts: Mapping[str, int], lease_s: float) -> list[Delivery]:
    """Lease up to `counts` events for each receiver. If a worker dies, its events fall due at lease end."""
    moment = now()
    leased_until = moment + timedelta(seconds=lease_s)
    rows = [
        row
        for receiver, count in counts.items()
        for row in conn.execute(_DUE_EVENTS.limit(count), {"receiver": receiver, "now": moment})
    ]
    secrets = {tenant: tuple(secrets_in_force(conn, tenant)) for tenant in {row.tenant for row in rows}}
    lease = {"due_at": leased_until, "attempts": _EVENT.attempts + 1}
    claimed = update(callback_events).where(_EVENT.number.in_([row.number for row in rows]))
    conn.execute(claimed.values(lease))
    conn.execute(claimed.where(_EVENT.first_tried_at.is_(None)).values(first_tried_at=moment))
    return [
        Delivery(
            **{name: getattr(row, name) for name in ("number", "id", "tenant", "subject", "receiver", "url")},
            attempt=row.attempts + 1,
            was_due_at=row.due_at,
            first_tried_at=row.first_tried_at or moment,
            started_at=moment,
            leased_until=leased_until,
            body=_body(row).encode(),
            secrets=secrets[row.tenant],
        )
        for row in rows
    ]


def record(conn: Connection, outcome: Outcome) -> None:
    delivery, reply = outcome.delivery, outcome.reply
    by_number = _EVENT.number == delivery.number
    if conn.scalar(select(_EVENT.number).where(by_number).with_for_update()) is None:
        return  # Its answer was erased meanwhile.
    # A replay, or a worker that took over an expired lease, has moved `due_at`, and has the last word.
    held = update(callback_events).where(by_number, _EVENT.due_at == delivery.leased_until)
    conn.execute(held.values(state=outcome.state, due_at=outcome.retry_at))

    duration_s = (outcome.ended_at - delivery.started_at).total_seconds()
    attempt = {"event_number": delivery.number, "attempt": delivery.attempt, "tenant": delivery.tenant}
    attempt |= {"status": reply.status, "error": reply.error, "duration_s": duration_s}
    # An outage can hide a commit that went through, and the outcome is then recorded again.
    logged = upsert(conn, callback_attempts).on_conflict_do_nothing()
    conn.execute(logged, {**attempt, "created_at": delivery.started_at})
    run = {
        "tenant": delivery.tenant,
        "stage": "callbacks",
        "outcome": {"delivered": "done", "pending": "error"}.get(outcome.state, "failed"),
        "wait_s": (delivery.started_at - delivery.was_due_at).total_seconds(),
        "work_s": duration_s,
    }
    conn.execute(insert(stage_runs), run)
