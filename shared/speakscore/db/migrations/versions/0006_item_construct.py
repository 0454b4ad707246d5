"""Stored items, and stored answers to them, go on being marked as before."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_ITEMS = sa.table(
    "item_versions", sa.column("tenant"), sa.column("id"), sa.column("version"), sa.column("item", sa.JSON)
)
_ANSWERS = sa.table("responses", sa.column("task"), sa.column("context", sa.JSON))
_EARLIER_RULES = {"open_answer": {"rates": "delivery"}, "sentence_generation": {"without_words": "graded"}}
_TASK_WITH_CONSTRUCT = {
    "sqlite": "json_set(task, '$.rates', 'delivery')",
    "postgresql": "(task::jsonb || jsonb_build_object('rates', 'delivery'))::json",
}


def upgrade() -> None:
    conn = op.get_bind()
    for row in conn.execute(
        sa.select(_ITEMS).where(_ITEMS.c.item["kind"].as_string().in_(_EARLIER_RULES))
    ).all():
        this = sa.update(_ITEMS).filter_by(tenant=row.tenant, id=row.id, version=row.version)
        conn.execute(this.values(item=row.item | _EARLIER_RULES[row.item["kind"]]))
    op.execute(
        sa.update(_ANSWERS)
        .where(_ANSWERS.c.context["item_version"].as_integer().is_not(None))
        .values(task=sa.text(_TASK_WITH_CONSTRUCT[conn.dialect.name]))
    )
