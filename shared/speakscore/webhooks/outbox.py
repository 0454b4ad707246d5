"""Putting events in the outbox."""

import json
import secrets
from typing import Any

from sqlalchemy import Connection, delete, insert

from speakscore.db.columns import now
from speakscore.webhooks import urls
from speakscore.webhooks.tables import callback_events


def _add(conn: Connection, tenant: str, subject: str, revision: int, url: str, **content: str) -> None:
    row = {"id": f"evt_{secrets.token_hex(16)}", "tenant": tenant, "subject": subject, "revision": revision}
    row |= {"url": url, "receiver": f"{tenant} {urls.origin(url)}"}
    conn.execute(
        insert(callback_events), {**row, **content, "state": "pending", "attempts": 0, "due_at": now()}
    )


def enqueue(conn: Connection, tenant: str, response_id: str, revision: int, url: str) -> None:
    """Queue an answer's callback. Call it in the revision's transaction, so neither exists alone."""
    _add(conn, tenant, response_id, revision, url, response_id=response_id)


def enqueue_document(
    conn: Connection, tenant: str, subject: str, revision: int, url: str, body: dict[str, Any]
) -> None:
    """Queue a callback about something other than an answer. It is kept until `forget` is called."""
    _add(conn, tenant, subject, revision, url, body=json.dumps(body))


def forget(conn: Connection, subject: str) -> None:
    conn.execute(delete(callback_events).where(callback_events.c.subject == subject))
