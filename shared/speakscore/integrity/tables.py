"""The tables of what answers are compared with: earlier answers, and the texts that a tenant lists."""

from sqlalchemy import BigInteger, Column, ForeignKey, Index, LargeBinary, String, Table, UniqueConstraint

from speakscore.db.columns import (
    SerialId,
    created_at_column,
    metadata,
    required_column,
    response_column,
    tenant_column,
)


def _inverted_index(name: str, owner: Table) -> Table:
    return Table(
        name,
        metadata,
        tenant_column(primary_key=True),
        Column("key", BigInteger, primary_key=True, autoincrement=False),
        Column("number", SerialId, ForeignKey(owner.c.number, ondelete="CASCADE"), primary_key=True),
        # For erasure only. PostgreSQL could take a B-tree for a way to a key's first number, and scan it all.
        Index(None, "number", postgresql_using="hash"),
        sqlite_with_rowid=False,
    )


compared_answers = Table(
    "compared_answers",
    metadata,
    Column("number", SerialId, primary_key=True),  # within a tenant, in the order of their commits
    response_column(unique=True),
    tenant_column(),
    required_column("data", LargeBinary),
)

listed_texts = Table(
    "listed_texts",
    metadata,
    Column("number", SerialId, primary_key=True),
    tenant_column(),
    required_column("id", String),
    required_column("language", String),
    required_column("text", String),
    required_column("word_hashes", LargeBinary),
    created_at_column(),
    UniqueConstraint("tenant", "id"),
)

compared_answer_keys = _inverted_index("compared_answer_keys", compared_answers)
listed_text_keys = _inverted_index("listed_text_keys", listed_texts)
