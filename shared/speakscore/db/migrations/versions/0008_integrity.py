"""What answers are compared with: earlier answers' fingerprints and words, and listed texts."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _create_inverted_index(name: str, owner: str) -> None:
    op.create_table(
        name,
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("key", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("number", _SERIAL, nullable=False),
        sa.PrimaryKeyConstraint("tenant", "key", "number", name=op.f(f"pk_{name}")),
        sa.ForeignKeyConstraint(
            ["number"], [f"{owner}.number"], ondelete="CASCADE", name=op.f(f"fk_{name}_number")
        ),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f(f"ix_{name}_number"), name, ["number"], postgresql_using="hash")


def upgrade() -> None:
    op.create_table(
        "compared_answers",
        sa.Column("number", _SERIAL, nullable=False),
        sa.Column("response_id", sa.String(), nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("number", name=op.f("pk_compared_answers")),
        sa.UniqueConstraint("response_id", name=op.f("uq_compared_answers_response_id")),
        sa.ForeignKeyConstraint(
            ["response_id"],
            ["responses.id"],
            ondelete="CASCADE",
            name=op.f("fk_compared_answers_response_id"),
        ),
    )
    op.create_table(
        "listed_texts",
        sa.Column("number", _SERIAL, nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("language", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("word_hashes", sa.LargeBinary(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("number", name=op.f("pk_listed_texts")),
        sa.UniqueConstraint("tenant", "id", name=op.f("uq_listed_texts_tenant_id")),
    )
    _create_inverted_index("compared_answer_keys", "compared_answers")
    _create_inverted_index("listed_text_keys", "listed_texts")
