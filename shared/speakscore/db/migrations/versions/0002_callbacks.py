"""The outbox of callbacks, its log and the signing secrets."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "callback_events",
        sa.Column("number", SERIAL, nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("response_id", sa.String()),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("url", sa.String(), nullable=False),
        sa.Column("receiver", sa.String(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", TIME),
        sa.Column("first_tried_at", TIME),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("body", sa.Text()),
        sa.PrimaryKeyConstraint("number", name=op.f("pk_callback_events")),
        sa.UniqueConstraint("id", name=op.f("uq_callback_events_id")),
        sa.UniqueConstraint("subject", "revision", name=op.f("uq_callback_events_subject_revision")),
        sa.ForeignKeyConstraint(
            ["response_id"], ["responses.id"], name=op.f("fk_callback_events_response_id"), ondelete="CASCADE"
        ),
        sqlite_autoincrement=True,
    )
    for columns in (["response_id"], ["tenant", "number"], ["tenant", "state", "number"]):
        op.create_index(op.f(f"ix_callback_events_{'_'.join(columns)}"), "callback_events", columns)
    waiting = sa.text("due_at IS NOT NULL")
    op.create_index(
        op.f("ix_callback_events_receiver_due_at"),
        "callback_events",
        ["receiver", "due_at"],
        sqlite_where=waiting,
        postgresql_where=waiting,
    )
    op.create_table(
        "callback_attempts",
        sa.Column("event_number", SERIAL, nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False, autoincrement=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("status", sa.Integer()),
        sa.Column("error", sa.String()),
        sa.Column("duration_s", sa.Double(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("event_number", "attempt", name=op.f("pk_callback_attempts")),
        sa.ForeignKeyConstraint(
            ["event_number"],
            ["callback_events.number"],
            name=op.f("fk_callback_attempts_event_number"),
            ondelete="CASCADE",
        ),
    )
    op.create_table(
        "webhook_secrets",
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("secret", sa.String(), nullable=False),
        sa.Column("configured", sa.Boolean(), nullable=False),
        sa.Column("expires_at", TIME),
        sa.PrimaryKeyConstraint("tenant", "secret", name=op.f("pk_webhook_secrets")),
    )
