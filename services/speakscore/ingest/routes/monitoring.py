"""The monitor's findings about the caller's tenant."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from speakscore.ingest.dependencies import CallerDep, StoreDep, Tenant
from speakscore.ingest.fields import Moment, Name
from speakscore.monitoring import activity, baselines, status
from speakscore.monitoring import queries as monitoring
from speakscore.monitoring.findings import AgreementFindings, DriftFindings

router = APIRouter(prefix="/v1", tags=["monitoring"])

ModelQuery = Annotated[
    Name | None, Query(description="`name` or `name@version`; by default the live English model.")
]


class NewBaseline(BaseModel):
    model_config = ConfigDict(extra="forbid")

    start: Moment
    end: Moment | None = Field(None, description="Now, if absent or later.")


@router.get("/drift")
def get_drift(store: StoreDep, tenant: Tenant) -> DriftFindings:
    """Report whether recent answers have drifted from the reference, by model and by item."""
    with store.read() as conn:
        return monitoring.drift(conn, tenant)


@router.put("/drift/baseline")
def pin_baseline(
    store: StoreDep, tenant: Tenant, period: NewBaseline, model: ModelQuery = None
) -> baselines.Pinned:
    """Compare later answers with those of this period, in place of the bundle's reference."""
    return baselines.pin(store, tenant, model, period.start, period.end)


@router.delete("/drift/baseline", status_code=204)
def unpin_baseline(store: StoreDep, tenant: Tenant, model: ModelQuery = None) -> None:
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


@router.get("/status")
def get_status(store: StoreDep, caller: CallerDep) -> status.ServiceStatus:
    """Report each stage's workers and waiting work, and which of the monitor's tasks are stale."""
    with store.read() as conn:
        return status.service_status(conn, None if caller.operator else caller.tenant)
