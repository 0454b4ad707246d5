"""The outbox of callbacks, and the log of their attempts."""

from sqlalchemy import (
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    String,
    Table,
    Text,
    UniqueConstraint,
    text,
)

from speakscore.db.columns import SerialId, UtcTime, metadata, now, response_column, tenant_column

_WAITING = text("due_at IS NOT NULL")

callback_events = Table(
    "callback_events",
    metadata,
    Column("number", SerialId, primary_key=True),
    Column("id", String, nullable=False, unique=True),
    tenant_column(),
    response_column(nullable=True, index=True),
    Column("subject", String, nullable=False),  # the id of the answer, or of whatever `body` is about
    Column("revision", Integer, nullable=False),
    Column("url", String, nullable=False),
    Column("receiver", String, nullable=False),  # the tenant, a space, and the URL's origin
    Column("state", String, nullable=False),  # pending, delivered, gone or failed
    Column("attempts", Integer, nullable=False),
    Column("due_at", UtcTime),  # while pending: the next try, or the end of the lease on this one
    Column("first_tried_at", UtcTime),  # since it was made or last replayed
    Column("created_at", UtcTime, nullable=False, default=now),
    Column("body", Text),  # an answer's event has none: it sends the stored revision
    UniqueConstraint("subject", "revision"),
    Index(None, "tenant", "number"),
    Index(None, "tenant", "state", "number"),
    Index(None, "receiver", "due_at", sqlite_where=_WAITING, postgresql_where=_WAITING),
    sqlite_autoincrement=True,
)

callback_attempts = Table(
    "callback_attempts",
    metadata,
    Column(
        "event_number", SerialId, ForeignKey(callback_events.c.number, ondelete="CASCADE"), primary_key=True
    ),
    Column("attempt", Integer, primary_key=True, autoincrement=False),
    tenant_column(),
    Column("status", Integer),
    Column("error", String),
    Column("duration_s", Double, nullable=False),
    Column("created_at", UtcTime, nullable=False),
)
