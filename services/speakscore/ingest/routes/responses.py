"""Answers: submitting one, reading its result, and erasing it."""

from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, File, Header, Query, Request, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field, Json
from starlette.concurrency import run_in_threadpool

from speakscore.audio.decoding import decode
from speakscore.audio.wav import as_wav
from speakscore.errors import Conflict
from speakscore.ingest import rater_view
from speakscore.ingest.answer_fields import AnswerFields
from speakscore.ingest.dependencies import CallerDep, FilterDep, StoreDep, Tenant
from speakscore.ingest.fields import Name
from speakscore.responses import erasure, streams
from speakscore.responses import queries as responses
from speakscore.responses.queries import UNFINISHED, Page
from speakscore.responses.store import Store
from speakscore.result import Result
from speakscore.tenants.keys import Caller
from speakscore.workflow import intake

MAX_WAIT_S = 300
_BYTES = "application/octet-stream"

router = APIRouter(prefix="/v1/responses", tags=["responses"])

Wait = Annotated[
    float,
    Query(
        ge=0, allow_inf_nan=False, description=f"Seconds to wait for a final result, {MAX_WAIT_S} at most."
    ),
]


def _empty_examples(schema: dict[str, Any]) -> None:
    """Make the form at `/docs` work as it opens.

    It would fill each optional field with the word "string", and ask for `metadata` as a file.
    """
    schema["properties"]["metadata"]["anyOf"][0] = {"type": "string"}
    for name, field in schema["properties"].items():
        if name != "audio" and not field.get("default"):
            field["examples"] = [[] if field.get("type") == "array" else ""]


class _Recording(BaseModel):
    audio: UploadFile = Field(description="The recording. Its name and media type are ignored.")


class Upload(AnswerFields, _Recording):
    model_config = ConfigDict(json_schema_extra=_empty_examples)

    metadata: Json[dict[str, Any]] | None = Field(None, description="A JSON object, echoed in the result.")


class FamilyTable(BaseModel):
    names: list[str]
    rows: list[list[float]] = Field(description="One for the answer, or one for each span of it.")


class FeatureVector(BaseModel):
    measures: dict[str, float]
    families: dict[str, FamilyTable]


def _accept(store: Store, tenant: str, upload: Upload, idempotency_key: str | None) -> Result:
    submission = upload.submission(store, tenant, upload.audio.file.read(), idempotency_key)
    return intake.submit(store, submission)


async def _awaited(request: Request, store: Store, caller: Caller, response_id: str, wait_s: float) -> Result:
    def read() -> Result:
        with store.read() as conn:
            return rater_view.visible(conn, caller, responses.result(conn, caller.tenant, response_id))

    result = await run_in_threadpool(read)
    if wait_s and (result.status in UNFINISHED or result.rescoring):
        await request.app.state.waiter.until_final(response_id, result.created_at, min(wait_s, MAX_WAIT_S))
        result = await run_in_threadpool(read)
    return result


@router.post("", status_code=202)
async def submit_response(
    request: Request,
    reply: Response,
    store: StoreDep,
    caller: CallerDep,
    upload: Annotated[Upload, File()],
    wait: Wait = 0,
    idempotency_key: Annotated[str | None, Header(min_length=1, max_length=255)] = None,
) -> Result:
    """Submit a recording. It is on disk by the time of the reply."""
    result = await run_in_threadpool(_accept, store, caller.tenant, upload, idempotency_key)
    reply.headers["Location"] = f"{router.prefix}/{result.id}"
    return await _awaited(request, store, caller, result.id, wait) if wait else result


@router.get("")
def list_responses(
    store: StoreDep,
    tenant: Tenant,
    filters: FilterDep,
    limit: Annotated[int, Query(ge=1, le=500)] = 100,
    cursor: Name | None = None,
) -> Page:
    """List results, newest first or, with `updated_since`, in the order of their last change."""
    with store.read() as conn:
        return responses.page(conn, tenant, filters, limit, cursor)


@router.get("/{response_id}")
async def get_response(
    request: Request, store: StoreDep, caller: CallerDep, response_id: str, wait: Wait = 0
) -> Result:
    """Get an answer's latest result."""
    return await _awaited(request, store, caller, response_id, wait)


@router.delete("/{response_id}", status_code=204)
def erase_response(store: StoreDep, tenant: Tenant, response_id: str) -> None:
    """Erase the audio, every revision, the features, the ratings and the callbacks."""
    erasure.erase(store, tenant, response_id)


@router.get("/{response_id}/revisions")
def list_revisions(store: StoreDep, tenant: Tenant, response_id: str) -> list[Result]:
    """List every final result that the answer has had, oldest first."""
    with store.read() as conn:
        return responses.history(conn, tenant, response_id)


@router.get("/{response_id}/features")
def get_features(store: StoreDep, tenant: Tenant, response_id: str) -> FeatureVector:
    """Get an answer's measures, and each family of features that its model reads."""
    with store.read() as conn:
        features = responses.features(conn, tenant, response_id)
    families = {
        name: FamilyTable(names=list(table.names), rows=np.atleast_2d(table.values).tolist())
        for name, table in features.families.items()
    }
    return FeatureVector(measures=features.measures, families=families)


@router.get("/{response_id}/audio", response_class=Response, responses={200: {"content": {_BYTES: {}}}})
def get_audio(store: StoreDep, caller: CallerDep, response_id: str) -> Response:
    """Get the recording as it was sent. A rater gets it as WAV, since its tags can name the candidate."""
    with store.read() as conn:
        response = responses.get(conn, caller.tenant, response_id)
        if streams.find(conn, caller.tenant, response_id):
            raise Conflict("The answer is still being recorded.")
    audio = store.blobs.get(response.audio_key)
    return Response(
        as_wav(decode(audio)) if caller.rater else audio,
        media_type=_BYTES,
        headers={"Cache-Control": "no-store"},
    )
