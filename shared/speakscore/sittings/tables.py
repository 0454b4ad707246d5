"""Tests that candidates take, their turns, and how often each item has been shown."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Index, Integer, String, Table, false

from speakscore.db.columns import (
    UtcTime,
    key_column,
    metadata,
    number_key_column,
    required_column,
    tenant_column,
)

exposures = Table(
    "exposures",
    metadata,
    tenant_column(primary_key=True),
    key_column("form_id"),
    number_key_column("form_version"),
    key_column("item_id"),
    required_column("shown", Integer),
)

sittings = Table(
    "sittings",
    metadata,
    key_column("id"),
    tenant_column(),
    required_column("form_id", String),
    required_column("form_version", Integer),
    required_column("collected", Boolean, server_default=false()),  # from answers that were already stored
    Column("own_form", JSON(none_as_null=True)),  # of a collected test that names no form; its id is empty
    Column("speaker", String),
    Column("group", String),
    Column("callback_url", String),
    required_column("metadata", JSON),
    required_column("token_digest", String, unique=True),
    required_column("expires_at", UtcTime),
    Column("stop_reason", String),  # null while the test is open
    # The number of turns when faults last ended the test. Only later faults count towards ending it again.
    required_column("reopened_after", Integer, server_default="0"),
    required_column("revision", Integer),
    Column("report", JSON(none_as_null=True)),  # as it was last sent
    required_column("created_at", UtcTime, index=True),
    Index(None, "stop_reason", "expires_at"),
    Index(None, "tenant", "id"),
    Index(None, "tenant", "speaker", "id"),
    Index(None, "tenant", "form_id", "id"),
)

sitting_turns = Table(
    "sitting_turns",
    metadata,
    Column("sitting_id", String, ForeignKey("sittings.id", ondelete="CASCADE"), primary_key=True),
    number_key_column("number"),
    tenant_column(index=True),
    required_column("item_id", String),
    required_column("item_version", Integer),
    Column("kind", String),  # only for an answer to no item of the bank, whose `item_id` is its label
    required_column("shown_at", UtcTime),
    required_column("showings", Integer),
    # The candidate's page's clock: for the preparation, and then for the answer once it has begun.
    required_column("counted_s", Double, server_default="0"),
    Column("running_since", UtcTime),
    Column("recorders", JSON(none_as_null=True)),  # the part of the streamed answer that each one made
    # Erasing an answer leaves its verdict, and opens the turn again if it had none.
    Column("response_id", String, ForeignKey("responses.id", ondelete="SET NULL"), index=True),
    Column("verdict", JSON(none_as_null=True)),
    Column("margin", Double),  # while a rating of the answer could decide its borderline test
    Index(None, "tenant", "margin"),
)
