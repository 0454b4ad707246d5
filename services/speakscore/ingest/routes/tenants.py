"""The operator's routes: tenants and their keys."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from speakscore.ingest.dependencies import Operator, StoreDep
from speakscore.tenants import keys
from speakscore.tenants import queries as tenants
from speakscore.tenants.keys import Key, NewKey

router = APIRouter(prefix="/v1", tags=["operator"])


class NewTenant(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(pattern=tenants.NAME_PATTERN)


class Credentials(BaseModel):
    key: NewKey
    webhook_secret: str


@router.get("/tenants")
def list_tenants(store: StoreDep, _: Operator) -> list[str]:
    """List the tenants' names."""
    with store.read() as conn:
        return tenants.names(conn)


@router.post("/tenants", status_code=201)
def add_tenant(store: StoreDep, _: Operator, tenant: NewTenant) -> Credentials:
    """Add a tenant with its first key, which is shown only here."""
    with store.write() as conn:
        secret = tenants.add(conn, tenant.name)
        return Credentials(key=keys.add(conn, tenant.name), webhook_secret=secret)


@router.get("/tenants/{name}/keys")
def list_keys(store: StoreDep, _: Operator, name: str) -> list[Key]:
    """List the tenant's valid keys."""
    with store.read() as conn:
        return keys.listing(conn, tenants.require(conn, name))


@router.post("/tenants/{name}/keys", status_code=201)
def add_key(store: StoreDep, _: Operator, name: str) -> NewKey:
    """Make another key for the tenant. It is shown only here."""
    with store.write() as conn:
        return keys.add(conn, name)


@router.post("/keys/{key_id}/rotate", status_code=201)
def rotate_key(
    store: StoreDep, _: Operator, key_id: str, overlap_hours: Annotated[float, Query(ge=0, le=8760)] = 24
) -> NewKey:
    """Make a replacement key. The old one works until the overlap ends."""
    with store.write() as conn:
        return keys.rotate(conn, key_id, timedelta(hours=overlap_hours))


@router.delete("/keys/{key_id}", status_code=204)
def revoke_key(store: StoreDep, _: Operator, key_id: str) -> None:
    """Revoke a key at once."""
    with store.write() as conn:
        keys.revoke(conn, key_id)
