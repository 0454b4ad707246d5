"""Tenants, their API keys, and the secrets that sign their callbacks."""

from sqlalchemy import (
    Boolean,
    Column,
    String,
    Table,
)

from speakscore.db.columns import UtcTime, created_at_column, metadata, tenant_column

tenants = Table("tenants", metadata, tenant_column(primary_key=True), created_at_column())

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", String, primary_key=True),
    tenant_column(),
    Column("digest", String, nullable=False, unique=True),
    Column("operator", Boolean, nullable=False),
    Column("expires_at", UtcTime),
    created_at_column(),
)


webhook_secrets = Table(
    "webhook_secrets",
    metadata,
    tenant_column(primary_key=True),
    Column("secret", String, primary_key=True),
    Column("configured", Boolean, nullable=False),  # the one that the settings last gave
    Column("expires_at", UtcTime),  # none for the current one
)
