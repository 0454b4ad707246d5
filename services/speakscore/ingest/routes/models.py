"""A tenant's models and their roll-out. In a path, a model is `name@version`, or `name` for the newest."""

from fastapi import APIRouter, Request, UploadFile
from pydantic import BaseModel

from speakscore.ingest.dependencies import StoreDep, Tenant
from speakscore.ingest.fields import Name
from speakscore.models import queries as bundles
from speakscore.models import rollout
from speakscore.models.rollout import Model
from speakscore.workflow import promotion

router = APIRouter(prefix="/v1/models", tags=["models"])


class Live(BaseModel):
    live: Model | None


@router.get("")
def list_models(store: StoreDep, tenant: Tenant) -> list[Model]:
    """List the shipped models and the tenant's own, newest first."""
    with store.read() as conn:
        return rollout.models(conn, tenant)


@router.post("", status_code=201)
def add_model(request: Request, store: StoreDep, tenant: Tenant, bundle: UploadFile) -> Model:
    """Add a bundle, as a zip file of its folder. It scores only the answers that name it, until promoted."""
    added = bundles.add(store, tenant, bundle.file.read(), request.app.state.check_bundle)
    with store.read() as conn:
        return rollout.describe(conn, tenant, added)


@router.post("/{model}/promote")
def promote_model(store: StoreDep, tenant: Tenant, model: Name) -> promotion.Promoted:
    """Make it the live model of its language. Answers in flight finish on the model that they began with."""
    return promotion.promote(store, tenant, model)


@router.post("/{model}/shadow")
def shadow_model(store: StoreDep, tenant: Tenant, model: Name) -> Model:
    """Let it score each new answer too, for comparison only."""
    with store.write() as conn:
        return rollout.deploy(conn, tenant, model, "shadow")


@router.delete("/shadow", status_code=204)
def stop_shadow(store: StoreDep, tenant: Tenant, language: Name = "en") -> None:
    """Stop shadow scoring. The scores so far are kept."""
    with store.write() as conn:
        rollout.stop_shadow(conn, tenant, language)


@router.post("/rollback")
def roll_back_model(store: StoreDep, tenant: Tenant, language: Name = "en") -> Live:
    """Undo the latest promotion."""
    with store.write() as conn:
        return Live(live=rollout.roll_back(conn, tenant, language))
