"""Streaming an answer while it is recorded, and the tokens with which a browser may do so."""

from datetime import datetime
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response, WebSocket
from pydantic import BaseModel, BeforeValidator, Field
from pydantic_core import from_json
from sqlalchemy import Connection

from speakscore.errors import Forbidden, Refusal, Unauthorised
from speakscore.ingest import live, rater_view
from speakscore.ingest.answer_fields import AnswerFields
from speakscore.ingest.credentials import credential
from speakscore.ingest.dependencies import StoreDep, Tenant
from speakscore.responses import stream_tokens
from speakscore.responses.store import Store
from speakscore.responses.stream_tokens import StreamToken
from speakscore.responses.streams import Writer
from speakscore.workflow import intake, streaming

_MAX_KEY_CHARACTERS = 255

router = APIRouter(prefix="/v1", tags=["responses"])


class StartWithFields(live.Start, AnswerFields):
    # It may also come as an upload has it: as a string of JSON.
    metadata: Annotated[
        dict[str, Any] | None,
        BeforeValidator(lambda value: from_json(value) if isinstance(value, str) else value),
    ] = None

    @property
    def given_fields(self) -> list[str]:
        return [name for name in AnswerFields.model_fields if name in self.model_fields_set]


class NewStreamToken(BaseModel):
    token: str = Field(description='For `new WebSocket(url, ["speakscore", token])`.')
    expires_at: datetime = Field(description="It must have opened its answer by then.")


@router.post("/stream-tokens", status_code=201)
def make_stream_token(
    request: Request,
    reply: Response,
    store: StoreDep,
    tenant: Tenant,
    fields: Annotated[AnswerFields | None, Body()] = None,
) -> NewStreamToken:
    """Make a token with which a browser streams one answer to `WS /v1/responses/stream`.

    The answer gets the fields that are given here. Only if none is may the browser give them.
    """
    fields = fields or AnswerFields.model_validate({})
    submission = fields.submission(store, tenant, b"", None)
    intake.check_metadata_and_callback(submission.metadata, submission.callback_url)
    with store.write() as conn:
        given = fields.model_dump(exclude_unset=True)
        token, expires_at = stream_tokens.add(conn, tenant, credential(request.scope), given)
    reply.headers["Cache-Control"] = "no-store"
    return NewStreamToken(token=token, expires_at=expires_at)


def _begin_with_token(store: Store, token: StreamToken, start: StartWithFields) -> Writer:
    if barred := [name for name in start.given_fields if token.fields or name == "callback_url"]:
        raise Forbidden(f"With this token, `{barred[0]}` can only be given by whoever makes the token.")

    def bind(conn: Connection, response_id: str) -> None:
        if not stream_tokens.bind(conn, token, response_id):
            raise Unauthorised("The token is no longer valid.")

    fields = AnswerFields.model_validate(token.fields) if token.fields else start
    # As an idempotency key, the token cannot open a second answer.
    submission = fields.submission(store, token.tenant, b"", f"token/{token.digest}")
    return streaming.begin(store, submission, start.sample_rate, within=bind)


def _connect(socket: WebSocket, store: Store, start: StartWithFields) -> Writer:
    tenant, token = socket.state.caller.tenant, getattr(socket.state, "stream_token", None)
    if start.resume:
        if token and token.response_id != start.resume:
            raise Forbidden("A token may resume only the answer that it opened.")
        if start.new_part:
            return streaming.add_part(store, tenant, start.resume, start.sample_rate)
        return streaming.resume(store, tenant, start.resume, start.part)
    if token:
        return _begin_with_token(store, token, start)
    key = socket.headers.get("idempotency-key")
    if key is not None and not 1 <= len(key) <= _MAX_KEY_CHARACTERS:
        raise Refusal(f"The Idempotency-Key must have 1 to {_MAX_KEY_CHARACTERS} characters.")
    return streaming.begin(store, start.submission(store, tenant, b"", key), start.sample_rate)


@router.websocket("/responses/stream")
async def stream_response(socket: WebSocket, store: StoreDep) -> None:
    await live.serve(
        socket,
        StartWithFields,
        partial(_connect, socket, store),
        lambda conn, result: rater_view.visible(conn, socket.state.caller, result),
    )
