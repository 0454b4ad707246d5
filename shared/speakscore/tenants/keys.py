"""API keys. The database holds only digests; a key is random enough to need no slow hash."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from filelock import FileLock
from sqlalchemy import Connection, bindparam, insert, select, update

from speakscore.db.columns import now
from speakscore.errors import NotFound, Refusal
from speakscore.settings import Settings
from speakscore.tenants import queries as tenants
from speakscore.tenants import raters
from speakscore.tenants.tables import api_keys

Role = Literal["full", "rater", "submit", "read"]


@dataclass(frozen=True)
class Caller:
    tenant: str
    operator: bool
    role: Role = "full"
    rater: str | None = None  # with the role `rater`, and only then


@dataclass(frozen=True)
class Key:
    id: str
    tenant: str
    operator: bool
    role: Role
    rater: str | None
    created_at: datetime
    expires_at: datetime | None


@dataclass(frozen=True)
class NewKey:
    id: str
    tenant: str
    operator: bool
    role: Role
    rater: str | None
    key: str


_KEYS = select(*(api_keys.c[name] for name in Key.__dataclass_fields__))
_IN_FORCE = api_keys.c.expires_at.is_(None) | (api_keys.c.expires_at > bindparam("now", callable_=now))
_OWNER = select(*(api_keys.c[name] for name in Caller.__dataclass_fields__)).where(
    api_keys.c.digest == bindparam("digest"), _IN_FORCE
)


def digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def _generate() -> tuple[str, str]:
    key_id = secrets.token_hex(4)
    return key_id, f"ss_{key_id}_{secrets.token_hex(20)}"


def default_key_path(settings: Settings) -> Path:
    return settings.data_dir / "api_key"


def default_key(settings: Settings) -> str:
    """Return the default tenant's operator key: the setting, or else the one made on the first run."""
    if settings.api_key:
        return settings.api_key.get_secret_value().strip()  # a secret read from a file ends in a newline
    path = default_key_path(settings)
    with FileLock(path.with_suffix(".lock")):
        path.touch(mode=0o600)
        if not path.read_text().strip():
            path.write_text(_generate()[1] + "\n")
        return path.read_text().strip()


def add(
    conn: Connection, tenant: str, *, operator: bool = False, role: Role = "full", rater: str | None = None
) -> NewKey:
    tenants.require(conn, tenant)
    if operator and role != "full":
        raise Refusal(f"An operator's key may do everything, so it cannot have the role {role}.")
    if (role == "rater") != (rater is not None):
        raise Refusal("A key with the role rater needs the rater's name, and no other key takes one.")
    rater = None if rater is None else raters.register(conn, tenant, rater)
    key_id, key = _generate()
    row = {"id": key_id, "tenant": tenant, "operator": operator, "role": role, "rater": rater}
    conn.execute(insert(api_keys).values(**row, digest=digest(key)))
    return NewKey(key_id, tenant, operator, role, rater, key)


def listing(conn: Connection, tenant: str | None = None) -> list[Key]:
    query = _KEYS.where(_IN_FORCE).order_by(api_keys.c.tenant, api_keys.c.created_at)
    return [Key(*row) for row in conn.execute(query.where(api_keys.c.tenant == tenant) if tenant else query)]


def revoke(conn: Connection, key_id: str, after: timedelta = timedelta()) -> Key:
    row = conn.execute(_KEYS.where(api_keys.c.id == key_id, _IN_FORCE)).first()
    if row is None:
        raise NotFound(f"No key with the id {key_id!r} is in force.")
    end = min(now() + after, row.expires_at) if row.expires_at else now() + after
    conn.execute(update(api_keys).where(api_keys.c.id == key_id).values(expires_at=end))
    return Key(*row)


def rotate(conn: Connection, key_id: str, overlap: timedelta) -> NewKey:
    old = revoke(conn, key_id, overlap)
    return add(conn, old.tenant, operator=old.operator, role=old.role, rater=old.rater)


def owner(conn: Connection, key_digest: str) -> Caller | None:
    row = conn.execute(_OWNER, {"digest": key_digest}).first()
    return Caller(*row) if row else None
