"""The core tables. A change here needs a revision in `migrations/versions`."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    TypeDecorator,
    UniqueConstraint,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

# SQLite numbers rows by itself only in a column of exactly this type.
SerialId = BigInteger().with_variant(Integer(), "sqlite")


class UtcTime(TypeDecorator[datetime]):
    """SQLite keeps no zone, and PostgreSQL answers in the session's."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


def now() -> datetime:
    return datetime.now(UTC)


def tenant_column(**options: Any) -> Column[str]:
    return Column("tenant", String, nullable=False, **options)


def response_column(*, nullable: bool = False, **options: Any) -> Column[str]:
    """Erasing an answer takes every row with this column along. Keep it first in some index."""
    reference = ForeignKey("responses.id", ondelete="CASCADE")
    return Column("response_id", String, reference, nullable=nullable, **options)


def _created_at(**options: Any) -> Column[datetime]:
    return Column("created_at", UtcTime, nullable=False, default=now, **options)


def _bundle_column(**options: Any) -> Column[int]:
    return Column("bundle_id", SerialId, ForeignKey("bundles.id"), **options)


tenants = Table("tenants", metadata, tenant_column(primary_key=True), _created_at())

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", String, primary_key=True),
    tenant_column(),
    Column("digest", String, nullable=False, unique=True),
    Column("operator", Boolean, nullable=False),
    Column("expires_at", UtcTime),
    _created_at(),
)

bundles = Table(
    "bundles",
    metadata,
    Column("id", SerialId, primary_key=True),
    tenant_column(),
    Column("shipped", Boolean, nullable=False),  # came with some release, and is every tenant's to use
    Column("name", String, nullable=False),
    Column("version", String, nullable=False),
    Column("language", String, nullable=False),
    Column("manifest", JSON, nullable=False),
    Column("digest", String, nullable=False),
    _created_at(),
    Column("archive", LargeBinary, nullable=False),
    UniqueConstraint("tenant", "name", "version"),
)

deployments = Table(
    "deployments",
    metadata,
    Column("id", SerialId, primary_key=True),
    tenant_column(),
    Column("language", String, nullable=False),
    Column("role", String, nullable=False),  # live or shadow; the latest that is not withdrawn counts
    _bundle_column(nullable=False),
    Column("withdrawn_at", UtcTime),
    _created_at(),
    Index(None, "tenant", "language", "role"),
)

responses = Table(
    "responses",
    metadata,
    Column("id", String, primary_key=True),
    tenant_column(),
    Column("status", String, nullable=False),
    Column("pending", Boolean, nullable=False),  # a revision is on its way
    Column("revision", Integer, nullable=False),  # the latest that is written; 0 before the first
    Column("language", String, nullable=False),
    Column("item_id", String),
    Column("speaker", String),
    Column("group", String),
    Column("priority", String, nullable=False),
    Column("callback_url", String),
    Column("idempotency_key", String),
    Column("fingerprint", String, nullable=False),
    _bundle_column(),
    Column("model_name", String),
    Column("model_version", String),
    Column("needs_review", Boolean, nullable=False),
    Column("lottery", Double, nullable=False),  # uniform from 0 to 1, for drawing samples
    _created_at(index=True),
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
)

revisions = Table(
    "revisions",
    metadata,
    response_column(primary_key=True),
    Column("revision", Integer, primary_key=True, autoincrement=False),
    tenant_column(),
    Column("cause", String, nullable=False),  # first, requeue, rescore or rating
    Column("status", String, nullable=False),
    _bundle_column(),
    _created_at(),
    Column("result", JSON, nullable=False),
)

response_features = Table(
    "response_features",
    metadata,
    response_column(primary_key=True),
    tenant_column(),
    _bundle_column(),
    _created_at(),
    Column("data", LargeBinary, nullable=False),
)

shadow_scores = Table(
    "shadow_scores",
    metadata,
    response_column(primary_key=True),
    _bundle_column(primary_key=True, autoincrement=False),
    tenant_column(),
    Column("status", String, nullable=False),
    Column("scores", JSON, nullable=False),
    _created_at(),
)

ratings = Table(
    "ratings",
    metadata,
    response_column(primary_key=True),
    Column("rater", String, primary_key=True),
    Column("trait", String, primary_key=True),
    tenant_column(),
    Column("value", Double, nullable=False),
    Column("scale_low", Double),
    Column("scale_high", Double),
    Column("final", Boolean, nullable=False),
    Column("flagged", Boolean, nullable=False),  # by the machine, when the answer was first rated
    _created_at(),
    Index(None, "tenant", "created_at"),
)

# Exactly the unfinished work, so that its cost does not grow with what is stored.
jobs = Table(
    "jobs",
    metadata,
    Column("id", SerialId, primary_key=True),
    tenant_column(),
    response_column(index=True),
    Column("purpose", String, nullable=False),  # first, requeue, rescore or shadow
    _bundle_column(),
    Column("recipe", JSON, nullable=False),
    Column("stage", String, nullable=False),
    Column("queue", String, nullable=False),
    Column("priority", String, nullable=False),
    Column("turn", BigInteger, nullable=False),
    Column("attempts", Integer, nullable=False),  # at this stage
    Column("lease", String),
    Column("available_at", UtcTime, nullable=False),  # the end of the lease, or of the wait for a retry
    Column("queued_at", UtcTime, nullable=False),  # for this stage
    _created_at(),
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

# Audio that no answer owns: on its way in, or on its way out. A crash leaves it for the sweeper.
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
    _created_at(),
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
    _created_at(),
    sqlite_autoincrement=True,
)
