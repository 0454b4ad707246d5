"""The candidate's page, and the requests that it makes with the token of its one test."""

import re
from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response, WebSocket
from fastapi.responses import FileResponse, RedirectResponse
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from speakscore.errors import NotFound
from speakscore.ingest import live, steps
from speakscore.ingest.candidate_step import CandidateStep, candidate_step
from speakscore.ingest.credentials import credential
from speakscore.ingest.dependencies import StoreDep
from speakscore.ingest.page_files import page_files
from speakscore.ingest.printable import STYLE_POLICY, printable_report
from speakscore.ingest.steps import Wait
from speakscore.items import banks
from speakscore.responses import streams
from speakscore.responses.store import Store
from speakscore.sittings import queries as sittings
from speakscore.sittings.queries import Sitting
from speakscore.workflow import sitting_recording, streaming
from speakscore.workflow.sitting_intake import MAX_LIFETIME

router = APIRouter(prefix="/take", include_in_schema=False)

_FILES = page_files("candidate_page")
_PAGE_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'self'; {STYLE_POLICY}; img-src blob: data:; media-src blob:; base-uri 'none'"
    ),
    "Cache-Control": "no-cache",
    "X-Content-Type-Options": "nosniff",
}
_PRIVATE = {"Cache-Control": "no-store"}


class Recorder(BaseModel):
    recorder: str = Field(pattern=r"^[\w-]{1,64}$")
    age_s: float = Field(0, ge=0, le=MAX_LIFETIME.total_seconds())  # since it started


class RecorderStart(live.Start, Recorder):
    """The first message on the page's socket."""


class Piece(Recorder):
    offset: int = Field(ge=0)
    state: Literal["running", "interrupted", "ended"]  # of the recorder, after this piece


def _sitting_of(store: Store, token: str) -> Sitting:
    with store.read() as conn:
        return sittings.by_token(conn, token)


def _linked_sitting(request: Request, store: StoreDep, reply: Response) -> Sitting:
    reply.headers.update(_PRIVATE)
    return _sitting_of(store, credential(request.scope))


LinkedSitting = Annotated[Sitting, Depends(_linked_sitting)]  # also after the link's expiry


async def _unexpired_sitting(sitting: LinkedSitting) -> Sitting:
    sitting.check_link()
    return sitting


CandidateSitting = Annotated[Sitting, Depends(_unexpired_sitting)]


@router.get("")
async def candidate_page() -> FileResponse:
    return FileResponse(_FILES["index.html"], headers=_PAGE_HEADERS)


@router.get("/api/step")
async def get_step(
    request: Request, store: StoreDep, sitting: LinkedSitting, wait: Wait = 0
) -> CandidateStep:
    return await run_in_threadpool(candidate_step, store, await steps.awaited(request, sitting, wait))


@router.post("/api/next")
def candidate_next(store: StoreDep, sitting: CandidateSitting) -> CandidateStep:
    return candidate_step(store, steps.show_next(store, sitting.tenant, sitting.id), with_question=True)


@router.put("/api/clock/{turn}")
def set_clock(store: StoreDep, sitting: CandidateSitting, turn: int, running: bool) -> dict[str, bool]:
    sitting_recording.set_clock(store, sitting, turn, running=running)
    return {"running": running}


@router.websocket("/api/answers/{turn}/stream")
async def stream_answer(socket: WebSocket, turn: int) -> None:
    store = socket.app.state.store

    def connect(start: RecorderStart) -> streams.Writer:
        sitting = _sitting_of(store, credential(socket.scope))
        return sitting_recording.connect(store, sitting, turn, start.recorder, start.age_s)

    await live.serve(socket, RecorderStart, connect)


@router.post("/api/answers/{turn}/audio")
async def upload_piece(
    request: Request, store: StoreDep, sitting: LinkedSitting, turn: int, piece: Annotated[Piece, Query()]
) -> dict[str, bool]:
    """Add to the same answer as the socket does, for a page that cannot open one."""

    def add(audio: bytes) -> bool:
        writer = sitting_recording.connect(store, sitting, turn, piece.recorder, piece.age_s)
        writer = replace(writer, offset=piece.offset)
        writer = (streaming.end if piece.state == "ended" else streams.append)(store, writer, audio)
        if piece.state == "interrupted":
            streams.release(store, writer)
        return writer.ended

    return {"ended": await run_in_threadpool(add, await request.body())}


@router.post("/api/answers/{turn}/close")
def close_answer(store: StoreDep, sitting: CandidateSitting, turn: int) -> CandidateStep:
    sitting_recording.close(store, sitting, turn)
    return candidate_step(store, steps.read(store, sitting.tenant, sitting.id))


@router.get("/api/report")
def candidate_report(store: StoreDep, sitting: CandidateSitting) -> Response:
    if not sitting.form.form.show_report:
        raise NotFound("This test does not show its result to the candidate.")
    return printable_report(store, sitting)


@router.get("/api/media/{media_id}")
def candidate_media(store: StoreDep, sitting: CandidateSitting, media_id: str) -> Response:
    if (turn := steps.open_turn(sitting)) is None or media_id not in turn.item.media:
        raise NotFound("The present question has no such sound or picture.")
    media = banks.get_media(store, sitting.tenant, media_id)
    return Response(media.data, media_type=media.media_type, headers=_PRIVATE)


@router.get("{rest:path}")
async def candidate_file(rest: str) -> Response:
    """Serve a file of the page. Anything else is taken for a link whose `#` was lost or escaped."""
    if path := _FILES.get(rest.removeprefix("/")):
        return FileResponse(path, headers=_PAGE_HEADERS)
    if rest.startswith("/api/") or rest.endswith((".js", ".css")):
        raise NotFound(f"The page has no {rest[:100]!r}.")
    token = re.search(r"[\w-]+", rest, re.ASCII)
    # Relative, since a proxy may serve the page under a path of its own.
    page = "../" * rest.count("/") + "take"
    return RedirectResponse(f"{page}#{token[0]}" if token else page, headers=_PRIVATE)
