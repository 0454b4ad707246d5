"""The console's files. They hold no data: the pages fetch it from the API with the viewer's key."""

from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse, RedirectResponse

from speakscore.errors import NotFound
from speakscore.ingest.printable import STYLE_POLICY
from speakscore.models.measures import Measure
from speakscore.monitoring.findings import RESULT_MEASURES

router = APIRouter(include_in_schema=False)

_FILES = {path.name: path for path in (Path(__file__).parents[1] / "console").iterdir()}
_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'self'; {STYLE_POLICY}; img-src 'self' blob:; media-src blob:; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-cache",
    "X-Content-Type-Options": "nosniff",
}


@router.get("/")
async def home() -> RedirectResponse:
    return RedirectResponse("console")


@router.get("/console")
async def console() -> FileResponse:
    return await console_file("index.html")


@router.get("/console/measures.json")
async def measure_catalogue() -> dict[str, Measure]:
    return RESULT_MEASURES


@router.get("/console/{name}")
async def console_file(name: str) -> FileResponse:
    if name not in _FILES:
        raise NotFound(f"The console has no file {name!r}.")
    return FileResponse(_FILES[name], headers=_HEADERS)
