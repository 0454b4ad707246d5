"""The monitor's tables. They hold sums and summaries, never an answer's id or words."""

from sqlalchemy import JSON, BigInteger, Column, Double, ForeignKey, Index, String, Table

from speakscore.db.columns import SerialId, UtcTime, metadata, tenant_column
from speakscore.responses.tables import responses

# Prometheus's counters and buckets, which so agree across processes and outlast restarts.
monitor_counts = Table(
    "monitor_counts",
    metadata,
    tenant_column(primary_key=True),
    Column("name", String, primary_key=True),
    Column("labels", String, primary_key=True),  # a JSON list
    Column("value", Double, nullable=False),
)

monitor_minutes = Table(
    "monitor_minutes",
    metadata,
    tenant_column(primary_key=True),
    Column("minute", BigInteger, primary_key=True, autoincrement=False),  # since 1970
    Column("name", String, primary_key=True),
    Column("value", Double, nullable=False),
)

monitor_findings = Table(
    "monitor_findings",
    metadata,
    tenant_column(primary_key=True),
    Column("kind", String, primary_key=True),
    Column("document", JSON, nullable=False),
)

monitor_baselines = Table(
    "monitor_baselines",
    metadata,
    tenant_column(primary_key=True),
    Column("bundle_id", SerialId, ForeignKey("bundles.id"), primary_key=True, autoincrement=False),
    Column("document", JSON, nullable=False),
)

monitor_tasks = Table(
    "monitor_tasks",
    metadata,
    Column("task", String, primary_key=True),
    tenant_column(),
    Column("succeeded_at", UtcTime, nullable=False),
)

# A row for each queue of each worker process.
worker_heartbeats = Table(
    "worker_heartbeats",
    metadata,
    Column("worker", String, primary_key=True),
    Column("queue", String, primary_key=True),
    tenant_column(),
    Column("seen_at", UtcTime, nullable=False),
    Column("idle_s", Double, nullable=False),
)

# Finds the audit sample without reading the other answers.
Index(None, responses.c.tenant, responses.c.lottery, responses.c.created_at)
