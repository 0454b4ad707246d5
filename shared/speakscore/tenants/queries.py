"""Tenants: the platforms that share a service and see nothing of each other."""

import re

from sqlalchemy import Connection, select

from speakscore.db.engine import upsert
from speakscore.errors import Conflict, NotFound, Refusal
from speakscore.settings import Settings
from speakscore.tenants import signing
from speakscore.tenants.tables import tenants

DEFAULT_TENANT = "default"
NAME_PATTERN = r"^[a-z0-9][a-z0-9_-]{0,62}$"


def _insert(conn: Connection, name: str) -> bool:
    statement = upsert(conn, tenants).values(tenant=name).on_conflict_do_nothing()
    return conn.scalar(statement.returning(tenants.c.tenant)) is not None


def ensure_default(conn: Connection, settings: Settings) -> None:
    is_new = _insert(conn, DEFAULT_TENANT)
    if settings.webhook_secret:
        signing.set_secret(conn, DEFAULT_TENANT, settings.webhook_secret.get_secret_value())
    elif is_new:
        signing.set_secret(conn, DEFAULT_TENANT, signing.new_secret())


def add(conn: Connection, name: str) -> str:
    """Create a tenant, and return the secret that signs its callbacks."""
    if not re.fullmatch(NAME_PATTERN, name):
        raise Refusal(f"A tenant's name is up to 63 small letters, digits, `-` and `_`, unlike {name!r}.")
    if not _insert(conn, name):
        raise Conflict(f"The tenant {name!r} exists already.")
    secret = signing.new_secret()
    signing.set_secret(conn, name, secret)
    return secret


def names(conn: Connection) -> list[str]:
    return list(conn.scalars(select(tenants.c.tenant).order_by(tenants.c.tenant)))


def require(conn: Connection, name: str) -> str:
    if conn.scalar(select(tenants.c.tenant).where(tenants.c.tenant == name)) is None:
        raise NotFound(f"There is no tenant {name!r}.")
    return name
