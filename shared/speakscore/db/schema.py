"""Bringing a database of any earlier release up to this one."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from speakscore.errors import SpeakscoreError

MIGRATIONS = Path(__file__).parent / "migrations"
_ADVISORY_LOCK = 0x5BEA_5C0E


def known_revisions() -> list[str]:
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def _current_revision(conn: Connection) -> str | None:
    if not inspect(conn).has_table("alembic_version"):
        return None
    return conn.scalar(text("SELECT version_num FROM alembic_version"))


def migrate(conn: Connection) -> None:
    """Upgrade the schema. Other starting processes wait here until this write transaction ends."""
    if conn.dialect.name == "postgresql":
        conn.execute(text(f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK})"))
    current, known = _current_revision(conn), known_revisions()
    if current == known[-1]:
        return
    if current is not None and current not in known:
        raise SpeakscoreError(
            f"The database is from a later speakscore (schema {current}). Upgrade to use it."
        )

    # Most starts have nothing to migrate, and are spared this import.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": conn})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
