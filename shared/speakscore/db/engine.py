"""Connections and transactions, alike on SQLite and PostgreSQL."""

import select
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, exc
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.engine import ExceptionContext

from speakscore.db import urls
from speakscore.db.write_lock import WriteLock
from speakscore.errors import DiskFull, SpeakscoreError, Unavailable

ABANDONED_AFTER_MS = 30_000
_POSTGRES_DISK_FULL = "53100"
_POSTGRES_READ_ONLY = "25006"
_POSTGRES_TIMEOUTS = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 25_000,
}


def upserts(table: Table) -> dict[str, sqlite.Insert | postgresql.Insert]:
    """Return, for each dialect, an insert that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return {"sqlite": sqlite.insert(table), "postgresql": postgresql.insert(table)}


def upsert(conn: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    return upserts(table)[conn.dialect.name]


def _is_read_only(error: BaseException | None) -> bool:
    return getattr(error, "sqlstate", None) == _POSTGRES_READ_ONLY


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except (exc.OperationalError, exc.InterfaceError) as error:
        if (
            getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
            or getattr(error.orig, "sqlstate", None) == _POSTGRES_DISK_FULL
        ):
            raise DiskFull("The database's disk is full.") from error
        raise Unavailable(f"The database cannot be used: {str(error.orig).splitlines()[0]}") from error
    except exc.DBAPIError as error:
        if _is_read_only(error.orig):
            raise Unavailable("The database cannot be used: its server is read-only.") from error
        if error.connection_invalidated:
            raise Unavailable("The database ended the connection.") from error
        raise
    except exc.TimeoutError as error:
        raise Unavailable("The database has no connection to spare.") from error


class Database:
    folder: Path | None = None  # where its files are, if on this machine

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with _translate_errors(), self.engine.connect() as conn:
            yield conn

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with _translate_errors(), self.engine.begin() as conn:
            yield conn

    def scrub(self) -> None:
        """Leave no copy of deleted rows in files, as far as the database allows."""


class SqliteDatabase(Database):
    """A SQLite database whose writers are serialised by a file lock.

    SQLite before 3.51.3 can corrupt a write-ahead log when two connections write or checkpoint at the
    same instant, which the lock rules out. It also wakes the next writer at once, where SQLite would sleep.
    """

    def __init__(self, url: URL) -> None:
        path = Path(url.database or "").absolute()
        self.folder = path.parent
        self.folder.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)  # It holds transcripts and secrets, and its folder may be open to others.
        if (mode := path.stat().st_mode) & stat.S_IRWXO:  # as when it was restored from a copy
            with suppress(PermissionError):
                path.chmod(mode & ~stat.S_IRWXO)
        self._write_lock = WriteLock(path.with_name(f"{path.name}.lock"))
        options = {"timeout": 30, "isolation_level": None}
        # A new connection reads the schema again, and the one used last still has its pages cached.
        pool = {"pool_size": 40, "max_overflow": -1, "pool_use_lifo": True}
        super().__init__(create_engine(url, connect_args=options, hide_parameters=True, **pool))
        event.listen(self.engine, "connect", self._set_up)
        with self.read() as conn:
            if conn.exec_driver_sql("PRAGMA journal_mode").scalar() != "wal":
                with self._write_lock.held():
                    conn.exec_driver_sql("PRAGMA journal_mode = WAL")

    @staticmethod
    def _set_up(connection: sqlite3.Connection, _: Any) -> None:
        for pragma in ("foreign_keys = ON", "synchronous = FULL", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._write_lock.held(), super().write() as conn:
            conn.exec_driver_sql("BEGIN IMMEDIATE")
            yield conn

    def scrub(self) -> None:
        with self._write_lock.held(), self.read() as conn:
            # A long reader must not hold up every writer. The log is then overwritten in its own time.
            conn.exec_driver_sql("PRAGMA busy_timeout = 250")
            try:
                conn.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                conn.exec_driver_sql("PRAGMA busy_timeout = 30000")


class PostgresDatabase(Database):
    """A PostgreSQL database, with timeouts at both ends for a peer that vanishes without closing its sockets.

    A read opens no transaction, which would triple its round trips. No statement is prepared, since a
    pooler may send each transaction to another session.
    """

    def __init__(self, url: URL) -> None:
        from psycopg import ProgrammingError, conninfo

        try:
            conninfo.make_conninfo("", **dict.fromkeys(url.query, ""))
        except ProgrammingError as error:
            raise SpeakscoreError(f"SPEAKSCORE_DATABASE_URL has an {str(error).strip()}.") from None
        # A single host that is read-only still serves results.
        primary = {"target_session_attrs": "read-write"} if urls.has_several_hosts(url) else {}
        defaults = {
            name: value for name, value in (_POSTGRES_TIMEOUTS | primary).items() if name not in url.query
        }
        engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args=defaults | {"autocommit": True, "prepare_threshold": None},
            hide_parameters=True,
            pool_size=20,
            max_overflow=0,  # each would be closed after one use, and a new one costs the server a process
            pool_use_lifo=True,
            pool_timeout=10,
        )
        super().__init__(engine)
        event.listen(engine, "checkout", self._reject_closed_connection)
        event.listen(engine, "handle_error", self._leave_read_only_server)

    @staticmethod
    def _leave_read_only_server(context: ExceptionContext) -> None:
        """Make the pool replace all its connections, which after a failover lead to the former primary."""
        if _is_read_only(context.original_exception):
            context.is_disconnect = True

    @staticmethod
    def _reject_closed_connection(connection: Any, *_: Any) -> None:
        """Make the pool replace a connection that the server closed. Only then is an idle one readable."""
        poller = select.poll()
        poller.register(connection.fileno(), select.POLLIN)
        if poller.poll(0):
            raise exc.DisconnectionError

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with super().write() as conn:
            # The locks of a machine that lost its power would otherwise hold its answers for hours.
            conn.exec_driver_sql(
                f"BEGIN; SET LOCAL idle_in_transaction_session_timeout = {ABANDONED_AFTER_MS}"
            )
            yield conn


def connect(address: str | URL) -> Database:
    url = urls.parse(address) if isinstance(address, str) else address
    return SqliteDatabase(url) if url.get_backend_name() == "sqlite" else PostgresDatabase(url)
