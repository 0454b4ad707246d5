"""The candidate's page, and the requests that it makes with the token of its one test."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Request, Response
from fastapi.responses import FileResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from speakscore.errors import NotFound, Refusal
from speakscore.ingest import steps
from speakscore.ingest.dependencies import StoreDep
from speakscore.ingest.printable import STYLE_POLICY, printable_report
from speakscore.ingest.steps import Step, Wait
from speakscore.items import banks
from speakscore.sittings import queries as sittings
from speakscore.sittings.queries import Sitting
from speakscore.workflow import sitting_intake

router = APIRouter(prefix="/take", include_in_schema=False)

_FILES = {path.name: path for path in (Path(__file__).parents[1] / "candidate_page").iterdir()}
_PAGE_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'self'; {STYLE_POLICY}; img-src blob: data:; media-src blob:; base-uri 'none'"
    ),
    "Cache-Control": "no-cache",
    "X-Content-Type-Options": "nosniff",
}
_PRIVATE = {"Cache-Control": "no-store"}


def _authorised_sitting(
    store: StoreDep, reply: Response, authorization: Annotated[str, Header()] = ""
) -> Sitting:
    reply.headers.update(_PRIVATE)
    with store.read() as conn:
        return sittings.by_token(conn, authorization.removeprefix("Bearer "))


CandidateSitting = Annotated[Sitting, Depends(_authorised_sitting)]


@router.get("")
async def candidate_page() -> FileResponse:
    return await candidate_file("index.html")


@router.get("/{name}")
async def candidate_file(name: str) -> FileResponse:
    if name not in _FILES:
        raise NotFound(f"The page has no file {name!r}.")
    return FileResponse(_FILES[name], headers=_PAGE_HEADERS)


@router.get("/api/step")
async def candidate_step(request: Request, sitting: CandidateSitting, wait: Wait = 0) -> Step:
    return steps.step(await steps.awaited(request, sitting, wait))


@router.post("/api/next")
def candidate_next(store: StoreDep, sitting: CandidateSitting) -> Step:
    return steps.next_step(store, sitting.tenant, sitting.id)


@router.post("/api/answers/{turn}", status_code=202)
async def candidate_answer(request: Request, store: StoreDep, sitting: CandidateSitting, turn: int) -> Step:
    # Read here and not as a parameter, so that the token is checked before the upload is taken in.
    async with request.form(max_files=1, max_fields=0) as form:
        if not isinstance(upload := form.get("audio"), UploadFile):
            raise Refusal("Send the recording as the file `audio`.")
        audio = await upload.read()
    return steps.step(await run_in_threadpool(sitting_intake.answer, store, sitting, turn, audio))


@router.get("/api/report")
def candidate_report(store: StoreDep, sitting: CandidateSitting) -> Response:
    if not sitting.form.form.show_report:
        raise NotFound("This test does not show its result to the candidate.")
    return printable_report(store, sitting)


@router.get("/api/media/{media_id}")
def candidate_media(store: StoreDep, sitting: CandidateSitting, media_id: str) -> Response:
    if sitting.status != "answering" or media_id not in sitting.turns[-1].item.media:
        raise NotFound("The present question has no such sound or picture.")
    media = banks.get_media(store, sitting.tenant, media_id)
    return Response(media.data, media_type=media.media_type, headers=_PRIVATE)
