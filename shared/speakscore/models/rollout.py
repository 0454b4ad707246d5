"""Which of a tenant's models is live, and which scores in its shadow. Changes hold from the next answer."""

from datetime import datetime
from typing import Annotated

from pydantic import Field
from sqlalchemy import ColumnElement, Connection, exists, func, insert, select, update

from speakscore.db.columns import now
from speakscore.errors import Conflict, SpeakscoreError
from speakscore.models import queries as bundles
from speakscore.models.queries import Role, StoredBundle
from speakscore.models.tables import deployments
from speakscore.result import ModelName


class Model(ModelName):
    language: str
    traits: dict[str, Annotated[list[float], Field(min_length=2, max_length=2)]]
    role: Role | None = Field(description="A `live` model scores the answers that name no model.")
    shipped: bool
    refusal: str | None = Field(description="Why this service cannot run the model, if it cannot.")
    created_at: datetime


def describe(conn: Connection, tenant: str, bundle: StoredBundle) -> Model:
    language = bundle.manifest.language
    holders: dict[Role, StoredBundle | None] = {
        "live": bundles.resolve(conn, tenant, language),
        "shadow": bundles.shadow(conn, tenant, language),
    }
    try:
        bundle.recipe()
        refusal = None
    except SpeakscoreError as error:
        refusal = str(error)
    return Model(
        **bundle.model_name.model_dump(),
        language=language,
        traits={trait: list(scale) for trait, scale in bundle.manifest.traits.items()},
        role=next((role for role, holder in holders.items() if holder and holder.id == bundle.id), None),
        shipped=bundle.shipped,
        refusal=refusal,
        created_at=bundle.created_at,
    )


def models(conn: Connection, tenant: str) -> list[Model]:
    return [describe(conn, tenant, bundle) for bundle in bundles.listing(conn, tenant)]


def _active(tenant: str, language: str, role: Role) -> ColumnElement[bool]:
    row = deployments.c
    return (
        (row.tenant == tenant) & (row.language == language) & (row.role == role) & row.withdrawn_at.is_(None)
    )


def _withdraw(conn: Connection, *conditions: ColumnElement[bool]) -> None:
    conn.execute(update(deployments).where(*conditions).values(withdrawn_at=now()))


def deploy(conn: Connection, tenant: str, model: str, role: Role) -> Model:
    """Make a model live or shadow. A name without a version means the newest."""
    bundle = bundles.find(conn, tenant, model, newest=True)
    bundle.recipe()
    language, current = bundle.manifest.language, describe(conn, tenant, bundle)
    # A shipped model that is live only by default would give way to the next release's.
    if current.role == role and conn.scalar(select(exists().where(_active(tenant, language, role)))):
        return current
    if current.role == "live" and role == "shadow":
        raise Conflict(f"{bundle.reference} is live, so it would only shadow itself.")
    if "shadow" in (role, current.role):
        stop_shadow(conn, tenant, language)
    conn.execute(insert(deployments).values(tenant=tenant, language=language, role=role, bundle_id=bundle.id))
    return describe(conn, tenant, bundle)


def stop_shadow(conn: Connection, tenant: str, language: str) -> None:
    _withdraw(conn, _active(tenant, language, "shadow"))


def roll_back(conn: Connection, tenant: str, language: str) -> Model | None:
    """Undo the latest promotion, and return the model that is then live."""
    latest = conn.scalar(select(func.max(deployments.c.id)).where(_active(tenant, language, "live")))
    if latest is None:
        raise Conflict(f"No model has been promoted for {language!r}, so there is nothing to roll back.")
    _withdraw(conn, deployments.c.id == latest)
    if (bundle := bundles.resolve(conn, tenant, language)) is None:
        return None
    bundle.recipe()
    return describe(conn, tenant, bundle)
