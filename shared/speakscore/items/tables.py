"""Item banks, their media, and forms."""

from sqlalchemy import JSON, Boolean, Double, Integer, String, Table

from speakscore.db.columns import (
    UtcTime,
    key_column,
    metadata,
    now,
    number_key_column,
    required_column,
    tenant_column,
)

# Each item's present version, with what selection needs, so that it reads no item's text.
items = Table(
    "items",
    metadata,
    tenant_column(primary_key=True),
    key_column("id"),
    required_column("version", Integer),
    required_column("retired", Boolean),
    required_column("kind", String),
    required_column("language", String),
    required_column("discrimination", Double),
    required_column("thresholds", JSON),
)

# Never changed or deleted: results name them.
item_versions = Table(
    "item_versions",
    metadata,
    tenant_column(primary_key=True),
    key_column("id"),
    number_key_column("version"),
    required_column("item", JSON),
    required_column("created_at", UtcTime, default=now),
)

item_kind_models = Table(
    "item_kind_models",
    metadata,
    tenant_column(primary_key=True),
    key_column("language"),
    key_column("kind"),
    required_column("model", String),
)

item_media = Table(
    "item_media",
    metadata,
    tenant_column(primary_key=True),
    key_column("id"),
    required_column("media_type", String),
)

forms = Table(
    "forms",
    metadata,
    tenant_column(primary_key=True),
    key_column("id"),
    number_key_column("version"),
    required_column("form", JSON),
    required_column("candidates", Integer),  # who have been shown a first item
    required_column("created_at", UtcTime, default=now),
)
