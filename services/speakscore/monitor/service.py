"""The monitor's process. Each task has a thread of its own, so that none can hold up the sweeper."""

import logging
import math
import signal
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from pydantic import BaseModel
from sqlalchemy import select

from speakscore.errors import SpeakscoreError, Unavailable
from speakscore.monitor.agreement_pass import find_agreement
from speakscore.monitor.drift_pass import find_drift
from speakscore.monitoring import activity, counters, workers
from speakscore.monitoring import queries as monitoring
from speakscore.responses import erasure, stream_tokens, sweeper
from speakscore.responses.store import Store
from speakscore.settings.monitor import MonitorSettings
from speakscore.tenants.tables import tenants as tenants_table
from speakscore.workflow import retention, streaming

_REPORT_EVERY_S = 10.0
_MAX_PAUSE_S = 300.0
_DRAIN_S = 2.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PeriodicTask:
    name: str
    work: Callable[[], object]
    interval_s: float
    pause_factor: float = 0.0  # it waits at least this many times the CPU time that it took


def check_tenants(store: Store, kind: str, find: Callable[[str], BaseModel]) -> None:
    """Run a check for each tenant and save its findings. One tenant's failure does not stop the others."""
    with store.read() as conn:
        tenants = conn.scalars(select(tenants_table.c.tenant)).all()
    failures = 0
    for tenant in tenants:
        try:
            findings = find(tenant)
            with store.write() as conn:
                monitoring.save(conn, tenant, kind, findings)
        except Unavailable:
            raise
        except Exception:
            log.exception("%s failed", kind, extra={"tenant": tenant})
            failures += 1
    if failures:
        raise SpeakscoreError(f"The {kind} check failed for {failures} of {len(tenants)} tenants.")


def record_activity(store: Store) -> None:
    with store.write() as conn:
        activity.sample_backlog(conn)
    while counters.aggregate(store):
        pass


def _delete_expired(store: Store) -> None:
    with store.write() as conn:
        activity.forget_old(conn)
        workers.forget_silent(conn)
        stream_tokens.forget_expired(conn)
    retention.apply_retention(store)


def periodic_tasks(store: Store, settings: MonitorSettings) -> list[PeriodicTask]:
    interval_s = settings.monitor_interval_s
    passes = {"drift": find_drift, "agreement": find_agreement}
    return [
        PeriodicTask("sweep", partial(sweeper.sweep, store), sweeper.INTERVAL_S),
        PeriodicTask("clock", partial(sweeper.follow_clock, store), 5.0),
        PeriodicTask("streams", streaming.Sweeper(store), sweeper.INTERVAL_S),
        PeriodicTask("erasure", partial(erasure.delete_orphaned_audio, store), sweeper.INTERVAL_S),
        PeriodicTask("retention", partial(_delete_expired, store), 60.0),
        PeriodicTask("activity", partial(record_activity, store), min(interval_s, 5.0)),
        *(
            PeriodicTask(
                kind,
                partial(check_tenants, store, kind, partial(find, store, settings=settings)),
                interval_s,
                20,
            )
            for kind, find in passes.items()
        ),
    ]


def _repeat(store: Store, task: PeriodicTask, stop: threading.Event) -> None:
    reported = -math.inf
    while not stop.is_set():
        began = time.thread_time()
        try:
            task.work()
            if time.monotonic() - reported >= _REPORT_EVERY_S:
                with store.write() as conn:
                    monitoring.record_success(conn, task.name)
                reported = time.monotonic()
        except Unavailable as error:
            log.warning("%s must wait: %s", task.name, error)
        except Exception:
            log.exception("%s failed", task.name)
        stop.wait(max(task.interval_s, min(task.pause_factor * (time.thread_time() - began), _MAX_PAUSE_S)))


def run_tasks(store: Store, tasks: list[PeriodicTask], stop: threading.Event) -> None:
    """Run the tasks until `stop` is set. Every write is a transaction, so a busy task may be abandoned."""
    threads = [threading.Thread(target=_repeat, args=(store, task, stop), daemon=True) for task in tasks]
    for thread in threads:
        thread.start()
    stop.wait()
    deadline = time.monotonic() + _DRAIN_S
    for thread in threads:
        thread.join(max(0.0, deadline - time.monotonic()))


def run(store: Store, settings: MonitorSettings) -> None:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    log.info("monitor started")
    run_tasks(store, periodic_tasks(store, settings), stop)
