"""Promotes a model, and says which of the usual thresholds it missed when it was trained."""

from pydantic import Field, ValidationError

from speakscore.db.storage import Storage
from speakscore.models import queries as bundles
from speakscore.models import rollout
from speakscore.models.bundle import BundleError
from speakscore.ratings.thresholds import Evaluation


class Promoted(rollout.Model):
    warnings: list[str] = Field(description="Each threshold of agreement that its own evaluation missed.")


def promote(store: Storage, tenant: str, model: str) -> Promoted:
    with store.read() as conn:
        stored = bundles.find(conn, tenant, model, newest=True)
    try:
        warnings = list(
            Evaluation.model_validate(bundles.load(store, stored.id).document("evaluation")).failures()
        )
    except (BundleError, ValidationError):
        warnings = ["The bundle has no readable evaluation, so its agreement with raters is unknown."]
    with store.write() as conn:
        return Promoted(**dict(rollout.deploy(conn, tenant, stored.reference, "live")), warnings=warnings)
