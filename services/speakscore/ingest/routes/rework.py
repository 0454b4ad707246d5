"""Scoring stored answers again."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from speakscore.ingest.dependencies import StoreDep, Tenant
from speakscore.ingest.fields import Moment, Name
from speakscore.responses import rework
from speakscore.responses.queries import Filter, Status
from speakscore.result import Result

router = APIRouter(prefix="/v1", tags=["responses"])


class RescoreScope(BaseModel):
    status: Status | None = None
    speaker: Name | None = None
    item_id: Name | None = None
    updated_since: Moment | None = None


class Queued(BaseModel):
    queued: int


@router.post("/responses/{response_id}/requeue", status_code=202)
def requeue_response(store: StoreDep, tenant: Tenant, response_id: str) -> Result:
    """Retry a failed answer with the model that it was first given."""
    return rework.requeue(store, tenant, response_id)


@router.post("/responses/{response_id}/rescore", status_code=202)
def rescore_response(store: StoreDep, tenant: Tenant, response_id: str, model: Name | None = None) -> Result:
    """Make a new revision with this model, or the one that it would get now. Earlier revisions are kept."""
    return rework.rescore(store, tenant, response_id, model)


@router.post("/models/{model}/rescore", status_code=202, tags=["models"])
def rescore_with_model(
    store: StoreDep, tenant: Tenant, model: Name, scope: Annotated[RescoreScope, Query()]
) -> Queued:
    """Rescore the finished answers in the model's language that it has not scored.

    Those that asked for a model of another name are left alone.
    """
    return Queued(queued=rework.rescore_all(store, tenant, model, Filter(**dict(scope))))
