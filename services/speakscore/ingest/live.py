"""The WebSocket over which an answer arrives while it is recorded. docs/streaming.md has the protocol."""

import asyncio
import json
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from sqlalchemy import Connection
from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState

from speakscore.audio.parts import Part
from speakscore.db.columns import now
from speakscore.errors import Refusal, SpeakscoreError, TooLarge
from speakscore.ingest import problems
from speakscore.ingest.credentials import SUBPROTOCOL
from speakscore.ingest.fields import Name
from speakscore.responses import queries as responses
from speakscore.responses import streams
from speakscore.responses.queries import UNFINISHED
from speakscore.responses.store import Store
from speakscore.responses.streams import Writer
from speakscore.result import Result
from speakscore.workflow import streaming

START_WITHIN_S = 10.0
MAX_TEXT_CHARACTERS = 4 * 2**20
# Each write is a synced transaction, so audio is gathered for this long, or up to this size.
STORE_EVERY_S = 0.5
_STORE_AT_BYTES = 2**20
LOOK_EVERY_S = 1.0  # for news of the answer, while no audio comes
_WAIT_S = 60.0

log = logging.getLogger(__name__)


class Start(BaseModel):
    """The client's first message, without the answer's own fields."""

    model_config = ConfigDict(extra="forbid")

    type: Literal["start"] = "start"
    format: Literal["pcm_s16le"] | None = None
    sample_rate: int | None = Field(None, ge=8000, le=192_000)
    resume: Name | None = None
    part: int = Field(0, ge=0, lt=streams.MAX_PARTS)
    new_part: bool = False

    @model_validator(mode="before")
    @classmethod
    def _without_empty_fields(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value not in ("", None)}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.format is None) != (self.sample_rate is None):
            raise ValueError(
                "raw samples need both `format` and `sample_rate`, and a container takes neither"
            )
        if (self.part or self.new_part) and not self.resume:
            raise ValueError("`part` and `new_part` need `resume`")
        return self


class _End(BaseModel):
    model_config = ConfigDict(extra="forbid")

    type: Literal["end"]


Message = TypeVar("Message", bound=BaseModel)
StartMessage = TypeVar("StartMessage", bound=Start)
# Returns a result as the client may see it.
Show = Callable[[Connection, Result], Result]


def _parsed(kind: type[Message], text: str) -> Message:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise TooLarge(f"A text message may have {MAX_TEXT_CHARACTERS // 2**20} MB.")
    try:
        return kind.model_validate_json(text)
    except ValidationError as error:
        raise problems.invalid_message(error) from None


async def _receive(socket: WebSocket, timeout_s: float | None) -> str | bytes | None:
    """Return the next message, or None if none comes in time. Raises `WebSocketDisconnect`."""
    try:
        async with asyncio.timeout(timeout_s):
            message = await socket.receive()
    except TimeoutError:
        return None
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect(message["code"])
    return message["text"] if message.get("text") is not None else message["bytes"]


def _is_open(socket: WebSocket) -> bool:
    return socket.application_state is socket.client_state is WebSocketState.CONNECTED


async def _send(socket: WebSocket, kind: str, **fields: Any) -> None:
    """Send a message if the client is still there. What it has sent must be stored all the same."""
    if _is_open(socket):
        with suppress(WebSocketDisconnect):
            await socket.send_text(json.dumps({"type": kind, **fields}))


async def _accept(socket: WebSocket) -> None:
    await socket.accept(SUBPROTOCOL if SUBPROTOCOL in socket.scope.get("subprotocols", ()) else None)


async def _close(socket: WebSocket, error: Exception | None = None) -> None:
    code = 1000
    if error:
        problem = problems.describe(error)
        await _send(socket, "error", problem=problem.model_dump())
        code = 1013 if problem.status == 429 or problem.status >= 500 else 1008  # "try again later", "policy"
    if _is_open(socket):
        with suppress(WebSocketDisconnect):
            await socket.close(code)


async def refuse(socket: WebSocket, error: Refusal) -> None:
    """Refuse with a message, since a browser cannot read why a handshake failed."""
    await _accept(socket)
    await _close(socket, error)


class _Upload:
    """One connection's part in an answer."""

    def __init__(self, socket: WebSocket, writer: Writer, show: Show | None) -> None:
        self._socket = socket
        self._store: Store = socket.app.state.store
        self._show = show
        self._writer = writer
        self._unstored = bytearray()
        self._repeated = bytearray()  # all that a repeat has sent, to compare it with the ended answer
        self._acknowledged = writer.offset
        self._transcript = ""

    @property
    def _takes_audio(self) -> bool:
        return not self._writer.ended or self._writer.repeats is not None

    async def run(self, sample_rate: int | None) -> None:
        writer, stream = self._writer, self._writer.stream
        state = {"part": stream.part if stream else 0, "bytes": writer.offset, "ended": not self._takes_audio}
        await _send(self._socket, "accepted", id=writer.response_id, **state)
        try:
            await self._take_audio()
        except Exception as error:
            with suppress(SpeakscoreError):
                await run_in_threadpool(self._leave, keep_audio=isinstance(error, WebSocketDisconnect))
            raise
        ended_at = now()
        self._writer = await run_in_threadpool(
            streaming.end, self._store, self._writer, self._take_unstored()
        )
        if writer.repeats:
            sent = Part(bytes(self._repeated), sample_rate)
            await run_in_threadpool(streaming.check_repeat, self._store, self._writer, writer.repeats, sent)
        await self._acknowledge(len(self._repeated) if writer.repeats else self._writer.offset)
        if self._show is None:
            await _send(self._socket, "ended")
        else:
            result = await self._final_result(self._show, ended_at)
            await _send(self._socket, "result", result=result.model_dump(mode="json"))

    def _take_unstored(self) -> bytes:
        data, self._unstored = bytes(self._unstored), bytearray()
        return data

    def _leave(self, *, keep_audio: bool) -> None:
        if keep_audio and self._unstored:
            streams.append(self._store, self._writer, self._take_unstored())
        streams.release(self._store, self._writer)

    async def _take_audio(self) -> None:
        """Store audio as it comes, until the client or the server ends the answer."""
        synced_at = time.monotonic() - STORE_EVERY_S
        while self._takes_audio:
            wait_s = synced_at + (STORE_EVERY_S if self._unstored else LOOK_EVERY_S) - time.monotonic()
            if wait_s <= 0 or len(self._unstored) >= _STORE_AT_BYTES:
                await self._sync()
                synced_at = time.monotonic()
            elif isinstance(message := await _receive(self._socket, wait_s), str):
                _parsed(_End, message)
                return
            elif message:
                self._unstored += message
                if self._writer.repeats:
                    self._repeated += message
                    streams.check_size(len(self._repeated))

    async def _sync(self) -> None:
        if data := self._take_unstored():
            self._writer = await run_in_threadpool(streams.append, self._store, self._writer, data)
        else:
            self._writer = await run_in_threadpool(streams.refreshed, self._store, self._writer)
        await self._acknowledge(self._writer.offset)
        if self._show and (stream := self._writer.stream) and stream.transcript != self._transcript:
            self._transcript = stream.transcript
            await _send(self._socket, "partial", transcript=stream.transcript)

    async def _acknowledge(self, size: int) -> None:
        if size > self._acknowledged:
            self._acknowledged = size
            await _send(self._socket, "stored", bytes=size)

    async def _until_gone(self) -> None:
        with suppress(WebSocketDisconnect):
            while True:
                await _receive(self._socket, None)

    async def _final_result(self, show: Show, ended_at: datetime) -> Result:
        tenant, response_id = self._writer.tenant, self._writer.response_id

        def read() -> Result:
            with self._store.read() as conn:
                return show(conn, responses.result(conn, tenant, response_id))

        gone = asyncio.create_task(self._until_gone())
        try:
            while True:
                final = asyncio.create_task(
                    self._socket.app.state.waiter.until_final(response_id, ended_at, _WAIT_S)
                )
                await asyncio.wait([gone, final], return_when=asyncio.FIRST_COMPLETED)
                if gone.done():
                    final.cancel()
                    raise WebSocketDisconnect
                if (result := await run_in_threadpool(read)).status not in UNFINISHED:
                    return result
        finally:
            gone.cancel()


async def serve(
    socket: WebSocket,
    start_kind: type[StartMessage],
    connect: Callable[[StartMessage], Writer],
    show: Show | None = None,
) -> None:
    """Take one answer. `connect` runs in a thread, and opens or resumes it.

    Without `show` the client gets neither transcripts nor the result, and the last message is `ended`.
    """
    await _accept(socket)
    try:
        if not isinstance(first := await _receive(socket, START_WITHIN_S), str):
            raise Refusal(f"Send the answer's fields first, as JSON, within {START_WITHIN_S:g} s.")
        start = _parsed(start_kind, first)
        await _Upload(socket, await run_in_threadpool(connect, start), show).run(start.sample_rate)
    except WebSocketDisconnect:
        pass
    except Exception as error:
        if not isinstance(error, SpeakscoreError):
            log.exception("a stream failed")
        await _close(socket, error)
    else:
        await _close(socket)
