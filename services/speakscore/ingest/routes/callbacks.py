"""The delivery log of callbacks, and replay."""

from typing import Annotated

from fastapi import APIRouter, Header, Query
from pydantic import BaseModel

from speakscore.ingest.dependencies import StoreDep, Tenant
from speakscore.ingest.fields import Moment, Name
from speakscore.result import Result
from speakscore.webhooks import queries as callback_log
from speakscore.webhooks.queries import CallbackEvent, CallbackPage, State

router = APIRouter(prefix="/v1/callbacks", tags=["callbacks"])
webhooks = APIRouter(tags=["callbacks"])


class Replayed(BaseModel):
    replayed: int


@router.get("")
def list_callbacks(
    store: StoreDep,
    tenant: Tenant,
    state: State | None = None,
    subject: Annotated[Name | None, Query(description="The id of an answer or a test.")] = None,
    limit: Annotated[int, Query(ge=1, le=500)] = 100,
    cursor: Annotated[int | None, Query(ge=0, le=2**53)] = None,
) -> CallbackPage:
    """List callback events with their delivery attempts, newest first."""
    with store.read() as conn:
        return callback_log.page(conn, tenant, state, subject, limit, cursor)


@router.post("/replay", status_code=202)
def replay_callbacks(store: StoreDep, tenant: Tenant, state: State, since: Moment | None = None) -> Replayed:
    """Send again every event in this state that was made at or after `since`."""
    with store.write() as conn:
        return Replayed(replayed=callback_log.replay_all(conn, tenant, state, since))


@router.get("/{event_id}")
def get_callback(store: StoreDep, tenant: Tenant, event_id: str) -> CallbackEvent:
    """Get one callback event with its delivery attempts."""
    with store.read() as conn:
        return callback_log.get(conn, tenant, event_id)


@router.post("/{event_id}/replay", status_code=202)
def replay_callback(store: StoreDep, tenant: Tenant, event_id: str) -> CallbackEvent:
    """Send an event again now, with the same id and body."""
    with store.write() as conn:
        return callback_log.replay(conn, tenant, event_id)


@webhooks.post("result", status_code=204)
def receive_result(
    result: Result,
    webhook_id: Annotated[str, Header(description="The same on every try of one event.")],
    webhook_timestamp: Annotated[int, Header(description="When this try was signed, in Unix seconds.")],
    webhook_signature: Annotated[str, Header(description="Standard Webhooks `v1` signatures.")],
) -> None:
    """Sent to `callback_url` for each final revision. Any 2xx accepts it, and 410 ends its retries."""
