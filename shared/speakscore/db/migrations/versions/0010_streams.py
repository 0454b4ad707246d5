"""Answers whose audio is still arriving, the windows cached for them, and the tokens that open them."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_TIME = sa.DateTime(timezone=True)


def _erased_with(table: str, owner: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["response_id"], [owner], ondelete="CASCADE", name=op.f(f"fk_{table}_response_id")
    )


def upgrade() -> None:
    op.create_table(
        "streams",
        sa.Column("response_id", sa.String(), nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("recipe", sa.JSON(), nullable=False),
        sa.Column("request", sa.JSON(none_as_null=True)),
        sa.Column("writer", sa.String(), nullable=False),
        sa.Column("sample_rates", sa.JSON(), nullable=False),
        sa.Column("part_bytes", sa.Integer(), nullable=False),
        sa.Column("total_bytes", sa.Integer(), nullable=False),
        sa.Column("ended", sa.Boolean(), nullable=False),
        sa.Column("in_use_until", _TIME, nullable=False),
        sa.Column("time_up_at", _TIME),
        sa.Column("due_at", _TIME, nullable=False),
        sa.Column("early_at", _TIME),
        sa.Column("early_bytes", sa.Integer(), nullable=False),
        sa.Column("transcript", sa.String(), nullable=False),
        sa.Column("created_at", _TIME, nullable=False),
        sa.PrimaryKeyConstraint("response_id", name=op.f("pk_streams")),
        _erased_with("streams", "responses.id"),
    )
    op.create_table(
        "stream_chunks",
        sa.Column("response_id", sa.String(), nullable=False),
        sa.Column("part", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("start", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("response_id", "part", "start", name=op.f("pk_stream_chunks")),
        _erased_with("stream_chunks", "streams.response_id"),
    )
    op.create_table(
        "cached_windows",
        sa.Column("blob_key", sa.String(), nullable=False),
        sa.Column("response_id", sa.String(), nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("written", sa.Boolean(), nullable=False),
        sa.Column("created_at", _TIME, nullable=False),
        sa.PrimaryKeyConstraint("blob_key", name=op.f("pk_cached_windows")),
    )
    op.create_index(op.f("ix_cached_windows_response_id"), "cached_windows", ["response_id"])
    op.create_table(
        "stream_tokens",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("key_digest", sa.String(), nullable=False),
        sa.Column("fields", sa.JSON(), nullable=False),
        sa.Column("response_id", sa.String()),
        sa.Column("expires_at", _TIME, nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_stream_tokens")),
        _erased_with("stream_tokens", "responses.id"),
    )
    op.create_index(op.f("ix_stream_tokens_response_id"), "stream_tokens", ["response_id"])
