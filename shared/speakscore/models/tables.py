"""Stored model bundles, and which of them are live or in shadow."""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ForeignKey,
    Index,
    LargeBinary,
    String,
    Table,
    UniqueConstraint,
)

from speakscore.db.columns import SerialId, UtcTime, created_at_column, metadata, tenant_column


def bundle_column(**options: Any) -> Column[int]:
    return Column("bundle_id", SerialId, ForeignKey("bundles.id"), **options)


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
    created_at_column(),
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
    bundle_column(nullable=False),
    Column("withdrawn_at", UtcTime),
    created_at_column(),
    Index(None, "tenant", "language", "role"),
)
