"""The workers' heartbeats."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta

from sqlalchemy import ColumnElement, Connection, Row, delete, insert, select

from speakscore.db.columns import now
from speakscore.errors import Unavailable
from speakscore.monitoring.tables import worker_heartbeats
from speakscore.responses.store import Store
from speakscore.tenants.queries import DEFAULT_TENANT

CALLBACKS = "callbacks"  # stands in for the queue that the callbacks worker does not have
INTERVAL_S = 5
SILENT_AFTER = timedelta(seconds=20)
_BEAT = worker_heartbeats.c

log = logging.getLogger(__name__)


def beat(conn: Connection, worker: str, queues: Sequence[str], idle_s: float = 0.0) -> None:
    row = {"worker": worker, "tenant": DEFAULT_TENANT, "seen_at": now(), "idle_s": idle_s}
    conn.execute(delete(worker_heartbeats).where(_BEAT.worker == worker))
    conn.execute(insert(worker_heartbeats), [row | {"queue": queue} for queue in queues])


def start_heartbeat(store: Store, queues: Sequence[str], idle_s: Callable[[], float] = lambda: 0.0) -> None:
    """Report, for as long as this process runs, that it serves these queues and how long it has been idle."""
    worker = secrets.token_hex(8)

    def keep_beating() -> None:
        while True:
            try:
                with suppress(Unavailable), store.write() as conn:
                    beat(conn, worker, queues, idle_s())
            except Exception:
                log.exception("the heartbeat failed")
            time.sleep(INTERVAL_S)

    threading.Thread(target=keep_beating, name="heartbeat", daemon=True).start()


def _is_recent() -> ColumnElement[bool]:
    """A time in the future is from before the clock was set back."""
    return _BEAT.seen_at.between(now() - SILENT_AFTER, now() + SILENT_AFTER)


def alive(conn: Connection) -> Sequence[Row[str, str, float]]:
    return conn.execute(select(_BEAT.worker, _BEAT.queue, _BEAT.idle_s).where(_is_recent())).all()


def forget_silent(conn: Connection) -> None:
    conn.execute(delete(worker_heartbeats).where(~_is_recent()))
