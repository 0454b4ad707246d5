"""Tenants, their API keys and raters, and the secrets that sign their callbacks."""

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
    Column("role", String, nullable=False, server_default="full"),
    Column("rater", String),  # with the role `rater`
    Column("expires_at", UtcTime),
    created_at_column(),
)

raters = Table(
    "raters",
    metadata,
    tenant_column(primary_key=True),
    Column("folded", String, primary_key=True),  # the name without case and extra spaces
    Column("name", String, nullable=False),
)

webhook_secrets = Table(
    "webhook_secrets",
    metadata,
    tenant_column(primary_key=True),
    Column("secret", String, primary_key=True),
    Column("configured", Boolean, nullable=False),  # the one that the settings last gave
    Column("expires_at", UtcTime),  # none for the current one
)
