"""The length of an answer's audio, for scheduling, and the workers' heartbeats."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("responses", sa.Column("audio_s", sa.Integer()))
    op.add_column("jobs", sa.Column("audio_s", sa.Integer(), nullable=False, server_default="60"))
    op.create_table(
        "worker_heartbeats",
        sa.Column("worker", sa.String(), nullable=False),
        sa.Column("queue", sa.String(), nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("idle_s", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("worker", "queue", name=op.f("pk_worker_heartbeats")),
    )
