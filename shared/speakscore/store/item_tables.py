"""The tables of item banks, forms and tests."""

from typing import Any

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Index, Integer, String, Table

from speakscore.store.tables import UtcTime, metadata, now, tenant_column


def _key(name: str) -> Column[str]:
    return Column(name, String, primary_key=True)


def _number_key(name: str) -> Column[int]:
    return Column(name, Integer, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


# Each item's present version, with what selection needs, so that it reads no item's text.
items = Table(
    "items",
    metadata,
    tenant_column(primary_key=True),
    _key("id"),
    _required("version", Integer),
    _required("retired", Boolean),
    _required("kind", String),
    _required("language", String),
    _required("discrimination", Double),
    _required("thresholds", JSON),
)

# Never changed or deleted: results name them.
item_versions = Table(
    "item_versions",
    metadata,
    tenant_column(primary_key=True),
    _key("id"),
    _number_key("version"),
    _required("item", JSON),
    _required("created_at", UtcTime, default=now),
)

item_kind_models = Table(
    "item_kind_models",
    metadata,
    tenant_column(primary_key=True),
    _key("language"),
    _key("kind"),
    _required("model", String),
)

item_media = Table(
    "item_media", metadata, tenant_column(primary_key=True), _key("id"), _required("media_type", String)
)

forms = Table(
    "forms",
    metadata,
    tenant_column(primary_key=True),
    _key("id"),
    _number_key("version"),
    _required("form", JSON),
    _required("candidates", Integer),  # who have been shown a first item
    _required("created_at", UtcTime, default=now),
)

exposures = Table(
    "exposures",
    metadata,
    tenant_column(primary_key=True),
    _key("form_id"),
    _number_key("form_version"),
    _key("item_id"),
    _required("shown", Integer),
)

sittings = Table(
    "sittings",
    metadata,
    _key("id"),
    tenant_column(),
    _required("form_id", String),
    _required("form_version", Integer),
    Column("speaker", String),
    Column("group", String),
    Column("callback_url", String),
    _required("metadata", JSON),
    _required("token_digest", String, unique=True),
    _required("expires_at", UtcTime),
    Column("stop_reason", String),  # null while the test is open
    _required("revision", Integer),
    Column("report", JSON(none_as_null=True)),  # as it was last sent
    _required("created_at", UtcTime, index=True),
    Index(None, "stop_reason", "expires_at"),
    Index(None, "tenant", "id"),
    Index(None, "tenant", "speaker", "id"),
    Index(None, "tenant", "form_id", "id"),
)

sitting_turns = Table(
    "sitting_turns",
    metadata,
    Column("sitting_id", String, ForeignKey("sittings.id", ondelete="CASCADE"), primary_key=True),
    _number_key("number"),
    tenant_column(index=True),
    _required("item_id", String),
    _required("item_version", Integer),
    _required("shown_at", UtcTime),
    _required("showings", Integer),
    # Erasing an answer leaves its verdict, and opens the turn again if it had none.
    Column("response_id", String, ForeignKey("responses.id", ondelete="SET NULL"), index=True),
    Column("verdict", JSON(none_as_null=True)),
)
