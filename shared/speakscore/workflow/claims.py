"""Hands the review queue's answers to raters, each to one rater at a time.

A rater has one claim at most. When it expires others may take the answer, but the rater keeps access to it
until they take another, so that a slow rating is not lost.
"""

from datetime import datetime, timedelta
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, delete, exists, insert, select, update

from speakscore.db.columns import now
from speakscore.errors import Conflict, Forbidden
from speakscore.ratings.tables import ratings, review_claims
from speakscore.responses import queries as responses
from speakscore.responses.tables import responses as responses_table
from speakscore.settings.review import review_settings
from speakscore.tenants import raters
from speakscore.tenants.tables import tenants
from speakscore.workflow import review
from speakscore.workflow.review import Why

SKIPPED_FOR = timedelta(hours=12)
# A rater who has seen other scores leans towards them, which would flatter the agreement.
BLIND: tuple[Why, ...] = ("audit", "second")
_ANSWER, _CLAIM = responses_table.c, review_claims.c


class Claim(BaseModel):
    id: str = Field(description="The answer's.")
    rater: str
    why: Why
    revision: int = Field(description="The answer's, when it was handed out.")
    blind: bool = Field(description="Rate it without seeing other scores. If not, it needs a final rating.")
    expires_at: datetime


def _of_rater(tenant: str, rater: str) -> ColumnElement[bool]:
    return (_CLAIM.tenant == tenant) & (_CLAIM.rater == rater)


def _has_rated(rater: str, response_id: Any) -> ColumnElement[bool]:
    return exists().where(ratings.c.response_id == response_id, ratings.c.rater == rater)


def current(conn: Connection, tenant: str, rater: str) -> Claim | None:
    row = conn.execute(select(review_claims).where(_of_rater(tenant, rater), ~_CLAIM.skipped)).first()
    return Claim(id=row.response_id, blind=row.why in BLIND, **row._asdict()) if row else None


def require(conn: Connection, tenant: str, rater: str, response_id: str) -> Claim:
    claim = current(conn, tenant, rater)
    if claim is None or claim.id != response_id:
        raise Forbidden(
            "This answer is not the one that was handed out to you. Take it from the review queue."
        )
    return claim


def _take_turn(conn: Connection, tenant: str, rater: str) -> str:
    """Wait for the tenant's other hand-outs to end, and return the rater's stored name."""
    rater = raters.register(conn, tenant, rater)
    conn.execute(select(tenants).where(tenants.c.tenant == tenant).with_for_update())
    return rater


def _grant(conn: Connection, tenant: str, rater: str, response_id: str, why: Why) -> Claim:
    revision = responses.get(conn, tenant, response_id, lock=True).revision
    replaced = ~_CLAIM.skipped | (_CLAIM.response_id == response_id) | (_CLAIM.expires_at <= now())
    conn.execute(delete(review_claims).where(_of_rater(tenant, rater), replaced))
    row = {"response_id": response_id, "rater": rater, "tenant": tenant, "why": why, "revision": revision}
    row |= {"skipped": False, "expires_at": now() + timedelta(seconds=review_settings().claim_s)}
    conn.execute(insert(review_claims), row)
    return require(conn, tenant, rater, response_id)


def take_next(conn: Connection, tenant: str, rater: str, only: Why | None = None) -> Claim | None:
    """Hand out the first answer that nobody has in hand, and that this rater has neither rated nor skipped.

    Asking again gives the same answer until it is rated or skipped.
    """
    rater = _take_turn(conn, tenant, rater)
    mine, unexpired = _CLAIM.rater == rater, _CLAIM.expires_at > now()
    barred = (~mine & review.in_hand()) | (mine & _CLAIM.skipped & unexpired)
    free = (~exists().where(_CLAIM.response_id == _ANSWER.id, barred), ~_has_rated(rater, _ANSWER.id))
    queries = {
        why: query.where(*free) for why, query in review.waiting(tenant).items() if only in (None, why)
    }
    held = current(conn, tenant, rater)
    if held and held.why in queries and conn.scalar(queries[held.why].where(_ANSWER.id == held.id)):
        return _grant(conn, tenant, rater, held.id, held.why)
    for why, query in queries.items():
        if response_id := conn.scalar(review.in_order(query).limit(1)):
            return _grant(conn, tenant, rater, response_id, why)
    conn.execute(delete(review_claims).where(_of_rater(tenant, rater), ~_CLAIM.skipped))
    return None


def holder(conn: Connection, response_id: str, besides: str) -> str | None:
    query = select(_CLAIM.rater).where(_CLAIM.response_id == response_id, _CLAIM.rater != besides)
    return conn.scalar(query.where(review.in_hand()))


def take(conn: Connection, tenant: str, rater: str, response_id: str) -> Claim:
    """Hand out one answer of the queue, or renew the rater's claim on it."""
    rater = _take_turn(conn, tenant, rater)
    responses.get(conn, tenant, response_id, lock=True)
    if (why := review.why_waiting(conn, tenant, response_id)) is None:
        raise Conflict("The answer does not wait for a rating any more.")
    if other := holder(conn, response_id, besides=rater):
        raise Conflict(f"{other} is rating this answer.")
    if why in ("second", "third") and conn.scalar(select(_has_rated(rater, response_id))):
        raise Conflict(f"You have rated this answer, and its {why} rating must be another rater's.")
    return _grant(conn, tenant, rater, response_id, why)


def _change(conn: Connection, tenant: str, rater: str, response_id: str, **values: Any) -> None:
    claim = _of_rater(tenant, rater) & (_CLAIM.response_id == response_id) & ~_CLAIM.skipped
    conn.execute(update(review_claims).where(claim).values(values))


def release(conn: Connection, tenant: str, rater: str, response_id: str) -> None:
    """Free the answer for other raters. This one keeps access, so that a rating can be sent again."""
    _change(conn, tenant, rater, response_id, expires_at=now())


def skip(conn: Connection, tenant: str, rater: str, response_id: str) -> None:
    """Free the answer for other raters, and do not hand it to this one for a while."""
    rater = raters.register(conn, tenant, rater)
    _change(conn, tenant, rater, response_id, skipped=True, expires_at=now() + SKIPPED_FOR)
