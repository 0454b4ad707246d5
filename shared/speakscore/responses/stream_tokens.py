"""Short-lived tokens with which a browser streams one answer. The database holds only their digests."""

import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from speakscore.db.columns import now
from speakscore.responses.tables import stream_tokens
from speakscore.tenants import keys

LIFETIME = timedelta(minutes=5)
# Once it has opened its answer, it lasts until that can have ended and been scored.
LIFETIME_IN_USE = timedelta(minutes=30)
_ROW = stream_tokens.c


@dataclass(frozen=True)
class StreamToken:
    digest: str
    tenant: str
    key_digest: str
    fields: dict[str, Any]
    response_id: str | None
    expires_at: datetime


def add(conn: Connection, tenant: str, key: str, fields: dict[str, Any]) -> tuple[str, datetime]:
    """Return a new token, and when it expires. `key` is the API key that asks for it."""
    token, expires_at = f"st_{secrets.token_hex(20)}", now() + LIFETIME
    row = {"digest": keys.digest(token), "tenant": tenant, "key_digest": keys.digest(key)}
    conn.execute(insert(stream_tokens), row | {"fields": fields, "expires_at": expires_at})
    return token, expires_at


def find(conn: Connection, digest: str) -> StreamToken | None:
    row = conn.execute(select(stream_tokens).where(_ROW.digest == digest, _ROW.expires_at > now())).first()
    return StreamToken(*row) if row else None


def bind(conn: Connection, token: StreamToken, response_id: str) -> bool:
    """Tie a token to the answer that it opens. Returns False if it has been erased meanwhile."""
    values = {"response_id": response_id, "expires_at": now() + LIFETIME_IN_USE}
    return bool(conn.execute(update(stream_tokens).where(_ROW.digest == token.digest), values).rowcount)


def erase_speaker(conn: Connection, tenant: str, speaker: str) -> int:
    """Delete the tokens that were made for a speaker, and return their number."""
    rows = conn.execute(select(_ROW.digest, _ROW.fields).where(_ROW.tenant == tenant))
    digests = [row.digest for row in rows if row.fields.get("speaker") == speaker]
    return conn.execute(delete(stream_tokens).where(_ROW.digest.in_(digests))).rowcount


def forget_expired(conn: Connection) -> None:
    conn.execute(delete(stream_tokens).where(_ROW.expires_at <= now()))
