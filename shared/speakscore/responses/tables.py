"""Answers, their revisions, and the jobs that score them."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    UniqueConstraint,
    text,
)

from speakscore.db.columns import (
    SerialId,
    UtcTime,
    created_at_column,
    metadata,
    response_column,
    tenant_column,
)
from speakscore.models.tables import bundle_column

_FLAGGED = text("flags IS NOT NULL")

UNKNOWN_AUDIO_S = 60

responses = Table(
    "responses",
    metadata,
    Column("id", String, primary_key=True),
    tenant_column(),
    Column("status", String, nullable=False),
    Column("pending", Boolean, nullable=False),  # a new revision is being computed
    Column("revision", Integer, nullable=False),  # the latest that is written; 0 before the first
    Column("language", String, nullable=False),
    Column("item_id", String),
    Column("speaker", String),
    Column("group", String),
    Column("priority", String, nullable=False),
    Column("callback_url", String),
    Column("idempotency_key", String),
    Column("fingerprint", String, nullable=False),
    bundle_column(),
    Column("model_name", String),
    Column("model_version", String),
    Column("needs_review", Boolean, nullable=False),
    Column("flags", String),  # the latest revision's codes, with spaces between them
    Column("audio_s", Integer),  # estimated at the upload, for scheduling; earlier releases left none
    Column("lottery", Double, nullable=False),  # uniform from 0 to 1, for drawing samples
    created_at_column(index=True),
    Column("updated_at", UtcTime, nullable=False),
    Column("task", JSON, nullable=False),
    Column("context", JSON, nullable=False),
    Column("metadata", JSON, nullable=False),
    UniqueConstraint("tenant", "idempotency_key"),
    Index(None, "tenant", "created_at", "id"),
    Index(None, "tenant", "updated_at", "id"),
    Index(None, "tenant", "status", "created_at", "id"),
    Index(None, "tenant", "speaker", "created_at", "id"),
    Index(None, "tenant", "item_id", "created_at", "id"),
    Index(None, "tenant", "needs_review", "created_at", "id"),
    Index(None, "tenant", "status", "updated_at", "id"),
    Index(None, "tenant", "needs_review", "updated_at", "id"),
    Index(None, "tenant", "bundle_id", "created_at"),
    Index(
        "ix_responses_flagged",
        "tenant",
        "created_at",
        "id",
        "flags",
        sqlite_where=_FLAGGED,
        postgresql_where=_FLAGGED,
    ),
)

revisions = Table(
    "revisions",
    metadata,
    response_column(primary_key=True),
    Column("revision", Integer, primary_key=True, autoincrement=False),
    tenant_column(),
    Column("cause", String, nullable=False),  # first, requeue, rescore or rating
    Column("status", String, nullable=False),
    bundle_column(),
    created_at_column(),
    Column("result", JSON, nullable=False),
)

response_features = Table(
    "response_features",
    metadata,
    response_column(primary_key=True),
    tenant_column(),
    bundle_column(),
    created_at_column(),
    Column("data", LargeBinary, nullable=False),
)

shadow_scores = Table(
    "shadow_scores",
    metadata,
    response_column(primary_key=True),
    bundle_column(primary_key=True, autoincrement=False),
    tenant_column(),
    Column("status", String, nullable=False),
    Column("scores", JSON, nullable=False),
    created_at_column(),
)


# Exactly the unfinished work, so that its cost does not grow with what is stored.
jobs = Table(
    "jobs",
    metadata,
    Column("id", SerialId, primary_key=True),
    tenant_column(),
    response_column(index=True),
    Column("purpose", String, nullable=False),  # first, requeue, rescore or shadow
    bundle_column(),
    Column("recipe", JSON, nullable=False),
    Column("stage", String, nullable=False),
    Column("queue", String, nullable=False),
    Column("priority", String, nullable=False),
    Column("turn", BigInteger, nullable=False),
    Column("audio_s", Integer, nullable=False, server_default=str(UNKNOWN_AUDIO_S)),
    Column("attempts", Integer, nullable=False),  # at this stage
    Column("lease", String),
    Column("available_at", UtcTime, nullable=False),  # the end of the lease, or of the wait for a retry
    Column("queued_at", UtcTime, nullable=False),  # for this stage
    created_at_column(),
    Index(None, "queue", "priority", "turn", "id"),
    Index(None, "tenant", "priority", "queue", "turn"),
)

handoffs = Table(
    "handoffs",
    metadata,
    Column("job_id", SerialId, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("stage", String, primary_key=True),
    tenant_column(),
    Column("data", LargeBinary, nullable=False),
)

# Orphaned audio: being uploaded, or being erased. After a crash, the monitor deletes it.
loose_audio = Table(
    "loose_audio",
    metadata,
    Column("key", String, primary_key=True),
    tenant_column(),
    Column("delete_at", UtcTime, nullable=False),
)

stage_runs = Table(
    "stage_runs",
    metadata,
    Column("id", SerialId, primary_key=True),
    tenant_column(),
    Column("stage", String, nullable=False),
    Column("outcome", String, nullable=False),  # done, error, lost or failed
    Column("wait_s", Double, nullable=False),
    Column("work_s", Double, nullable=False),
    created_at_column(),
    sqlite_autoincrement=True,
)

outcomes = Table(
    "outcomes",
    metadata,
    Column("id", SerialId, primary_key=True),
    tenant_column(),
    Column("cause", String, nullable=False),
    Column("priority", String, nullable=False),
    Column("status", String, nullable=False),
    Column("reason_code", String),
    Column("model_name", String),
    Column("model_version", String),
    Column("needs_review", Boolean, nullable=False),
    Column("latency_s", Double, nullable=False),
    Column("audio_s", Double, nullable=False),
    Column("scores", JSON, nullable=False),
    created_at_column(),
    sqlite_autoincrement=True,
)


extractions = Table(
    "extractions",
    metadata,
    response_column(primary_key=True),
    Column("key", String, primary_key=True),
    tenant_column(),
    Column("data", LargeBinary, nullable=False),
)
