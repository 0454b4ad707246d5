"""Tenants and their keys. All but `/me` are the operator's."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from speakscore.ingest.dependencies import CallerDep, Operator, StoreDep
from speakscore.ingest.fields import Name
from speakscore.tenants import keys
from speakscore.tenants import queries as tenants
from speakscore.tenants.keys import Caller, Key, NewKey, Role

router = APIRouter(prefix="/v1", tags=["keys"])


class NewTenant(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(pattern=tenants.NAME_PATTERN)


class KeyRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    role: Role = "full"
    rater: Name | None = Field(None, description="The name that a rater's key rates under.")


class Credentials(BaseModel):
    key: NewKey
    webhook_secret: str


@router.get("/me")
async def get_caller(caller: CallerDep) -> Caller:
    """Get the key's tenant and role. Any key may."""
    return caller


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
def add_key(store: StoreDep, _: Operator, name: str, key: KeyRequest | None = None) -> NewKey:
    """Make another key for the tenant. It is shown only here."""
    with store.write() as conn:
        return keys.add(conn, name, **dict(key or {}))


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
