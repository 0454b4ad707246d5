"""The column types and builders that all tables share. A change to a table needs a migration."""

import re
import secrets
import time
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    DateTime,
    Dialect,
    ForeignKey,
    Integer,
    MetaData,
    String,
    TypeDecorator,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

# SQLite numbers rows by itself only in a column of exactly this type.
SerialId = BigInteger().with_variant(Integer(), "sqlite")


class UtcTime(TypeDecorator[datetime]):
    """A timestamp that is always UTC: SQLite stores no time zone, and PostgreSQL returns the session's."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


# As a due time, this has passed whatever the clock says.
AT_ONCE = datetime(1970, 1, 1, tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def tenant_column(**options: Any) -> Column[str]:
    return Column("tenant", String, nullable=False, **options)


def response_column(*, nullable: bool = False, **options: Any) -> Column[str]:
    """Make a foreign key to an answer, whose erasure deletes the row. Put it first in some index."""
    reference = ForeignKey("responses.id", ondelete="CASCADE")
    return Column("response_id", String, reference, nullable=nullable, **options)


def created_at_column(**options: Any) -> Column[datetime]:
    return Column("created_at", UtcTime, nullable=False, default=now, **options)


def new_id() -> str:
    """Make a random id that starts with a timestamp, so that new rows are adjacent in an index."""
    return f"{time.time_ns() // 10**6:012x}{secrets.token_hex(10)}"


def key_column(name: str) -> Column[str]:
    return Column(name, String, primary_key=True)


def number_key_column(name: str) -> Column[int]:
    return Column(name, Integer, primary_key=True, autoincrement=False)


def required_column(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def contains_any_case(column: ColumnElement[str], part: str) -> ColumnElement[bool]:
    """Match text that has `part` in it, whatever the case. `ILIKE` would fold only ASCII on SQLite."""
    spellings = ({letter, letter.lower(), letter.upper()} for letter in part)
    return column.regexp_match("".join(f"(?:{'|'.join(map(re.escape, sorted(ways)))})" for ways in spellings))
