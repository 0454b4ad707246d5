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
    key_column,
    metadata,
    number_key_column,
    required_column,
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

# Answers that are being recorded. The row goes when the recording is in the audio store and has its job.
streams = Table(
    "streams",
    metadata,
    response_column(primary_key=True),
    tenant_column(),
    required_column("recipe", JSON),
    Column("request", JSON(none_as_null=True)),  # with an idempotency key, the fields of the fingerprint
    required_column("writer", String),  # the fencing token of the connection that may add audio
    required_column("sample_rates", JSON),  # one for each part: of raw samples, or null for a container
    required_column("part_bytes", Integer),  # stored of the last part
    required_column("total_bytes", Integer),
    required_column("ended", Boolean),
    required_column("in_use_until", UtcTime),
    Column("time_up_at", UtcTime),  # the end of the time that a test allows
    required_column("due_at", UtcTime),  # when the monitor ends it as it stands
    Column("early_at", UtcTime),  # when the next early job may be queued; null if it gets none
    required_column("early_bytes", Integer),  # `total_bytes` at the last early job
    required_column("transcript", String),  # so far
    created_at_column(),
)

stream_chunks = Table(
    "stream_chunks",
    metadata,
    Column("response_id", String, ForeignKey("streams.response_id", ondelete="CASCADE"), primary_key=True),
    number_key_column("part"),
    number_key_column("start"),
    tenant_column(),
    required_column("data", LargeBinary),
)

# What early jobs have put in the audio store. A row outlasts its answer until its file is deleted.
cached_windows = Table(
    "cached_windows",
    metadata,
    key_column("blob_key"),
    required_column("response_id", String, index=True),
    tenant_column(),
    required_column("key", String),
    required_column("written", Boolean),
    created_at_column(),
)

stream_tokens = Table(
    "stream_tokens",
    metadata,
    key_column("digest"),
    tenant_column(),
    required_column("key_digest", String),  # of the API key that made it
    required_column("fields", JSON),
    response_column(nullable=True, index=True),  # the answer that it has opened
    required_column("expires_at", UtcTime),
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
