"""The monitor's counts, findings and baselines."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _create(table: str, keys: list[str], *columns: sa.schema.SchemaItem) -> None:
    tenant = sa.Column("tenant", sa.String(), nullable=False)
    op.create_table(table, tenant, *columns, sa.PrimaryKeyConstraint(*keys, name=op.f(f"pk_{table}")))


def upgrade() -> None:
    _create(
        "monitor_counts",
        ["tenant", "name", "labels"],
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("labels", sa.String(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
    )
    _create(
        "monitor_minutes",
        ["tenant", "minute", "name"],
        sa.Column("minute", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
    )
    _create(
        "monitor_findings",
        ["tenant", "kind"],
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("document", sa.JSON(), nullable=False),
    )
    _create(
        "monitor_baselines",
        ["tenant", "bundle_id"],
        sa.Column("bundle_id", SERIAL, nullable=False),
        sa.Column("document", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["bundle_id"], ["bundles.id"], name=op.f("fk_monitor_baselines_bundle_id")),
    )
    _create(
        "monitor_tasks",
        ["task"],
        sa.Column("task", sa.String(), nullable=False),
        sa.Column("succeeded_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_index(
        op.f("ix_responses_tenant_lottery_created_at"), "responses", ["tenant", "lottery", "created_at"]
    )
