"""Probes for a load balancer."""

from fastapi import APIRouter
from pydantic import BaseModel

from speakscore.ingest.dependencies import StoreDep

router = APIRouter(tags=["health"])


class Health(BaseModel):
    status: str = "ok"


@router.get("/healthz")
async def alive() -> Health:
    """Check that the process is running."""
    return Health()


@router.get("/readyz")
def ready(store: StoreDep) -> Health:
    """Check that an upload can be stored. The broker is not checked: without it, answers still queue."""
    store.check()
    return Health()
