"""Item banks, forms, and the tests that candidates take."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

TIME = sa.DateTime(timezone=True)


def _create(table: str, keys: list[str], required: dict[str, Any], *rest: sa.schema.SchemaItem) -> None:
    columns = [
        sa.Column(name, kind, nullable=False) for name, kind in {"tenant": sa.String, **required}.items()
    ]
    op.create_table(table, *columns, *rest, sa.PrimaryKeyConstraint(*keys, name=op.f(f"pk_{table}")))


def _index(table: str, *columns: str) -> None:
    op.create_index(op.f("_".join(["ix", table, *columns])), table, list(columns))


def upgrade() -> None:
    versioned = {"id": sa.String, "version": sa.Integer}
    _create(
        "items",
        ["tenant", "id"],
        versioned
        | {"retired": sa.Boolean, "kind": sa.String, "language": sa.String}
        | {"discrimination": sa.Double, "thresholds": sa.JSON},
    )
    _create("item_versions", ["tenant", "id", "version"], versioned | {"item": sa.JSON, "created_at": TIME})
    _create(
        "item_kind_models",
        ["tenant", "language", "kind"],
        {"language": sa.String, "kind": sa.String, "model": sa.String},
    )
    _create("item_media", ["tenant", "id"], {"id": sa.String, "media_type": sa.String})
    _create(
        "forms",
        ["tenant", "id", "version"],
        versioned | {"form": sa.JSON, "candidates": sa.Integer, "created_at": TIME},
    )
    of_form = {"form_id": sa.String, "form_version": sa.Integer}
    _create(
        "exposures",
        ["tenant", "form_id", "form_version", "item_id"],
        of_form | {"item_id": sa.String, "shown": sa.Integer},
    )
    _create(
        "sittings",
        ["id"],
        {"id": sa.String, **of_form, "metadata": sa.JSON, "token_digest": sa.String}
        | {"expires_at": TIME, "revision": sa.Integer, "created_at": TIME},
        *(sa.Column(name, sa.String) for name in ("speaker", "group", "callback_url", "stop_reason")),
        sa.Column("report", sa.JSON),
        sa.UniqueConstraint("token_digest", name=op.f("uq_sittings_token_digest")),
    )
    _index("sittings", "created_at")
    _index("sittings", "stop_reason", "expires_at")
    _index("sittings", "tenant", "id")
    _index("sittings", "tenant", "speaker", "id")
    _index("sittings", "tenant", "form_id", "id")
    _create(
        "sitting_turns",
        ["sitting_id", "number"],
        {"sitting_id": sa.String, "number": sa.Integer, "item_id": sa.String, "item_version": sa.Integer}
        | {"shown_at": TIME, "showings": sa.Integer},
        sa.Column("response_id", sa.String),
        sa.Column("verdict", sa.JSON),
        sa.ForeignKeyConstraint(
            ["sitting_id"], ["sittings.id"], ondelete="CASCADE", name=op.f("fk_sitting_turns_sitting_id")
        ),
        sa.ForeignKeyConstraint(
            ["response_id"], ["responses.id"], ondelete="SET NULL", name=op.f("fk_sitting_turns_response_id")
        ),
    )
    _index("sitting_turns", "tenant")
    _index("sitting_turns", "response_id")
