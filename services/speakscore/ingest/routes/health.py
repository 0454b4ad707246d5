"""Probes for a load balancer."""

from fastapi import APIRouter
from pydantic import BaseModel

from speakscore.ingest.dependencies import StoreDep

router = APIRouter(tags=["health"])


class Health(BaseModel):
    status: str = "ok"


@router.get("/healthz")
async def alive() -> Health:
    """The process answers."""
    return Health()


@router.get("/readyz")
def ready(store: StoreDep) -> Health:
    """An upload can be stored. The broker is left out: while it is down, answers are accepted and wait."""
    store.check()
    return Health()
