"""Every error as an RFC 9457 problem document."""

import errno
import logging
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from speakscore.errors import DiskFull, Refusal, SpeakscoreError, Unavailable

MEDIA_TYPE = "application/problem+json"
_MAX_ERRORS = 10

log = logging.getLogger(__name__)


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description="Names the cause, for programs.")
    detail: str


_DESCRIPTIONS = {
    400: "The body cannot be parsed",
    401: "The key is missing, unknown or revoked",
    403: "The key may not do this",
    404: "Nothing of this tenant's has that id",
    409: "Not possible in the present state",
    413: "The body is too large",
    422: "A field or the audio is not valid",
    429: "Too many requests; see Retry-After",
    503: "The backlog is full or the store is down; see Retry-After",
    507: "The disk is full; see Retry-After",
}
PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {
        "description": meaning,
        "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
    }
    for status, meaning in _DESCRIPTIONS.items()
}


def _document(status: int, code: str, detail: str) -> Problem:
    # The detail may quote the request, and JSON can spell half of a surrogate pair.
    detail = detail.encode(errors="replace").decode()
    return Problem(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)


def describe(error: Exception) -> Problem:
    """Return what the client is told of an error."""
    if not isinstance(error, SpeakscoreError):
        return _document(500, "internal_error", "The service failed. Its log has the cause.")
    code, detail = getattr(error, "code", "invalid"), str(error)
    if not isinstance(error, Refusal):
        return _document(413 if code == "too_large" else 422, code, detail)
    if isinstance(error, Unavailable):
        log.error("the store cannot be used", extra={"error": detail})
        detail = detail.partition(":")[0].rstrip(".") + "."  # The rest names the operator's hosts.
    return _document(error.status, code, detail)


def _reply(document: Problem, headers: dict[str, str] | None) -> Response:
    return Response(document.model_dump_json(), document.status, headers, MEDIA_TYPE)


def problem(status: int, code: str, detail: str, headers: dict[str, str] | None = None) -> Response:
    return _reply(_document(status, code, detail), headers)


def refusal(error: Exception) -> Response:
    document, headers = describe(error), {}
    if isinstance(error, Refusal) and error.retry_after_s:
        headers["Retry-After"] = str(error.retry_after_s)
    if document.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return _reply(document, headers)


def _fault(fault: dict[str, Any]) -> str:
    cause = "Must be a file" if "Expected UploadFile" in fault["msg"] else fault["msg"].rstrip(".")
    return f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))[:100]}: {cause}."


def invalid_message(error: ValidationError) -> Refusal:
    """Name the faults of a WebSocket message, in the same way as those of a request's body."""
    faults = ({**fault, "loc": ("message", *fault["loc"])} for fault in error.errors()[:_MAX_ERRORS])
    return Refusal(" ".join(map(_fault, faults)))


def install(app: FastAPI) -> None:
    @app.exception_handler(SpeakscoreError)
    async def refused(_: Request, error: SpeakscoreError) -> Response:
        return refusal(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        faults = list(map(_fault, error.errors()[:_MAX_ERRORS]))
        kind = request.headers.get("content-type", "").lower()
        if "audio: Field required." in faults and not kind.startswith("multipart/"):
            faults = ["Send multipart/form-data, with the recording as the file `audio`."]
        return problem(422, "invalid", " ".join(faults))

    @app.exception_handler(HTTPException)
    async def from_framework(_: Request, error: HTTPException) -> Response:
        # A large upload is spooled to disk while it is parsed.
        if isinstance(error.__cause__, OSError) and error.__cause__.errno == errno.ENOSPC:
            return refusal(DiskFull("The service's temporary folder is full."))
        code = "too_large" if error.status_code == 413 else HTTPStatus(error.status_code).name.lower()
        return problem(error.status_code, code, str(error.detail), dict(error.headers or {}))

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: Exception) -> Response:
        return refusal(error)
