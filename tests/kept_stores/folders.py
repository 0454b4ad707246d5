"""Packs and unpacks kept data folders, and copies their SQLite databases into PostgreSQL.

The weights of `en` are most of a folder's bytes, and the repository has them already. So they are left out,
and put back when the folder is unpacked. The digest that the release stored shows that they are the same.
"""

import hashlib
import io
import shutil
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import JSON, Connection, MetaData, delete, func, insert, select

from speakscore.db import engine, schema
from speakscore.models.bundle import shipped_bundles
from speakscore.responses.store import Store
from tests.support.service import open_store

KEPT = Path(__file__).parent
_WEIGHTS = "arrays.safetensors"


def _database(folder: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(folder / "speakscore.db", isolation_level=None))


def _with_weights(archive: bytes, weights: bytes) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as source, zipfile.ZipFile(buffer, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), weights if name == _WEIGHTS else source.read(name))
    return buffer.getvalue()


def _released_weights() -> Iterator[bytes]:
    yield (shipped_bundles()["en"].folder / _WEIGHTS).read_bytes()
    yield from (path.read_bytes() for path in KEPT.glob("*.safetensors"))
    with tempfile.TemporaryDirectory() as scratch:
        shutil.unpack_archive(KEPT / "0.2.0.zip", scratch)
        with _database(Path(scratch)) as database:
            [(archive,)] = database.execute("SELECT archive FROM bundles WHERE shipped")
    yield zipfile.ZipFile(io.BytesIO(archive)).read(_WEIGHTS)


def pack(folder: Path, name: str) -> None:
    with _database(folder) as database:
        [(archive,)] = database.execute("SELECT archive FROM bundles WHERE shipped")
        database.execute("UPDATE bundles SET archive = ? WHERE shipped", [_with_weights(archive, b"")])
        database.execute("VACUUM")
    shutil.make_archive(str(KEPT / name), "zip", folder)


def unpack(name: str, folder: Path) -> None:
    shutil.unpack_archive(KEPT / f"{name}.zip", folder)
    with _database(folder) as database:
        [(archive, digest)] = database.execute("SELECT archive, digest FROM bundles WHERE shipped")
        for weights in _released_weights():
            if hashlib.sha256(whole := _with_weights(archive, weights)).hexdigest() == digest:
                database.execute("UPDATE bundles SET archive = ? WHERE shipped", [whole])
                return
    raise LookupError(f"`en` has new weights. Keep those of {name} as {KEPT / name}.safetensors.")


def tables_at(conn: Connection, revision: str) -> MetaData:
    """Give an empty database the schema of an earlier revision."""
    config = Config(attributes={"connection": conn})
    config.set_main_option("script_location", str(schema.MIGRATIONS))
    command.upgrade(config, revision)
    tables = MetaData()
    tables.reflect(conn)
    return tables


def _move_to_postgres(folder: Path, url: str) -> None:
    """Store the folder's rows as its release would have on PostgreSQL, unmigrated."""
    with _database(folder) as database:
        [(revision,)] = database.execute("SELECT version_num FROM alembic_version")
    embedded, server = engine.connect(f"sqlite:///{folder}/speakscore.db"), engine.connect(url)
    with embedded.read() as source, server.write() as target:
        tables = tables_at(target, revision).sorted_tables
        for table in reversed(tables):
            target.execute(delete(table))  # what the migrations put in
        target.exec_driver_sql("SET LOCAL TIME ZONE 'UTC'")  # SQLite's times have no zone
        for table in tables:
            for column in table.c:
                if isinstance(column.type, JSON):
                    column.type = JSON(none_as_null=True)
            if rows := source.execute(select(table)).mappings().all():
                target.execute(insert(table), list(map(dict, rows)))
            if (serial := table.autoincrement_column) is not None:
                sequence = func.pg_get_serial_sequence(table.name, serial.name)
                target.execute(select(func.setval(sequence, func.max(serial))))
    embedded.engine.dispose()
    server.engine.dispose()
    (folder / "speakscore.db").unlink()


def open_kept(folder: Path, kind: str, request: pytest.FixtureRequest) -> Store:
    """Open an earlier release's data folder, with its database in "sqlite" or "postgresql"."""
    if kind == "sqlite":
        return open_store(folder)
    _move_to_postgres(folder, url := request.getfixturevalue("postgres").new_database())
    return open_store(folder, database_url=url)
