"""The console's files. They hold no data: the pages fetch it from the API with the viewer's key."""

from fastapi import APIRouter
from fastapi.responses import FileResponse, RedirectResponse

from speakscore.errors import NotFound
from speakscore.ingest.page_files import page_files
from speakscore.ingest.printable import STYLE_POLICY
from speakscore.models.measures import Measure
from speakscore.monitoring.findings import RESULT_MEASURES
from speakscore.ratings.agreement import GROUP_THRESHOLDS, THRESHOLDS
from speakscore.ratings.thresholds import LABELS, rule

router = APIRouter(include_in_schema=False)

_FILES = page_files("console")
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


@router.get("/console/thresholds.json")
async def agreement_thresholds() -> dict[str, object]:
    thresholds = {name: rule(accepted) for name, accepted in THRESHOLDS.items()}
    return {"labels": LABELS, "thresholds": thresholds, "group_threshold": rule(GROUP_THRESHOLDS["smd"])}


@router.get("/console/{name}")
async def console_file(name: str) -> FileResponse:
    if name not in _FILES:
        raise NotFound(f"The console has no file {name!r}.")
    return FileResponse(_FILES[name], headers=_HEADERS)
