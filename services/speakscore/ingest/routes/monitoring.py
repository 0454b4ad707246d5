"""The monitor's findings about the caller's tenant, and the review queue."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from speakscore.ingest.dependencies import StoreDep, Tenant
from speakscore.ingest.fields import Moment, Name
from speakscore.monitoring import activity, baselines
from speakscore.monitoring import queries as monitoring
from speakscore.monitoring.findings import AgreementFindings, DriftFindings
from speakscore.ratings import review
from speakscore.responses import queries as responses
from speakscore.settings.monitor import monitor_settings

router = APIRouter(prefix="/v1", tags=["monitoring"])

Model = Annotated[
    Name | None, Query(description="`name` or `name@version`; by default the live English model.")
]


class NewBaseline(BaseModel):
    model_config = ConfigDict(extra="forbid")

    start: Moment
    end: Moment | None = Field(None, description="Now, if absent or later.")


class Asked(BaseModel):
    text: str | None
    prompt: str | None


@router.get("/drift")
def get_drift(store: StoreDep, tenant: Tenant) -> DriftFindings:
    """Report whether recent answers have drifted from the reference, by model and by item."""
    with store.read() as conn:
        return monitoring.drift(conn, tenant)


@router.put("/drift/baseline")
def pin_baseline(
    store: StoreDep, tenant: Tenant, period: NewBaseline, model: Model = None
) -> baselines.Pinned:
    """Compare later answers with those of this period, in place of the bundle's reference."""
    return baselines.pin(store, tenant, model, period.start, period.end)


@router.delete("/drift/baseline", status_code=204)
def unpin_baseline(store: StoreDep, tenant: Tenant, model: Model = None) -> None:
    """Go back to the bundle's reference."""
    baselines.unpin(store, tenant, model)


@router.get("/agreement")
def get_agreement(store: StoreDep, tenant: Tenant) -> AgreementFindings:
    """Report how well each model agrees with the latest ratings, by trait and group."""
    with store.read() as conn:
        return monitoring.agreement(conn, tenant)


@router.get("/activity")
def get_activity(
    store: StoreDep, tenant: Tenant, hours: Annotated[int, Query(ge=1, le=activity.KEPT_HOURS)] = 1
) -> activity.Activity:
    """Report throughput, latency and backlog, in sixty steps up to now."""
    with store.read() as conn:
        return activity.recent(conn, tenant, hours)


@router.get("/review")
def list_review_queue(
    store: StoreDep,
    tenant: Tenant,
    why: review.Why | None = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    cursor: Name | None = None,
) -> review.Queue:
    """List the review queue, oldest first.

    A flagged answer stays until it has a final rating, and one in the audit sample until it has any rating.
    """
    with store.read() as conn:
        return review.page(conn, tenant, monitor_settings().audit_rate, why, limit, cursor)


@router.get("/responses/{response_id}/task")
def get_task(store: StoreDep, tenant: Tenant, response_id: str) -> Asked:
    """Get what the candidate was asked, for whoever rates the answer."""
    with store.read() as conn:
        task = responses.get(conn, tenant, response_id).task
    return Asked(text=task.text, prompt=task.prompt)
