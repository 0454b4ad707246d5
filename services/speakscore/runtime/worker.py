"""A Celery worker for one stage."""

import gc
import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from celery import signals
from celery.utils.log import current_process_index

from speakscore.errors import SpeakscoreError, Unavailable
from speakscore.inference import cores
from speakscore.monitoring import workers
from speakscore.queues.broker import TASK, make_celery
from speakscore.responses.store import Store
from speakscore.runtime.runner import Runner, StageFunction
from speakscore.settings import Settings, load_settings
from speakscore.settings.speech import SpeechSettings, core_count

# A child takes job after job for this long without going back to the broker.
_SLICE_S = 1.0
_IDLE_S = 1.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StageWorker:
    name: str
    queues: list[str]
    function: StageFunction
    warm: Callable[[], object]  # loads the models; each child calls it
    release_memory: Callable[[], None] | None = None


def _warm_before_fork(stage: StageWorker) -> None:
    """Load the models once, so that the children share their memory.

    No thread may be started, and neither CUDA nor the libraries of macOS survive a fork.
    """
    if sys.platform == "linux" and load_settings(SpeechSettings).device == "cpu":
        cores.share(cores.Cores(1, 1))
        with suppress(Exception):  # the children meet it too, and report it
            stage.warm()


def _release_when_idle(release_memory: Callable[[], None], runner: Runner) -> None:
    """Free an answer's working memory once no other has followed it."""
    while True:
        time.sleep(_IDLE_S)
        if _IDLE_S / 2 <= runner.idle_s() < 2 * _IDLE_S:
            release_memory()


def run(settings: Settings, stage: StageWorker, processes: int) -> None:
    """Run a stage's worker until SIGTERM, and then until the answers in progress are done."""
    Store.open(settings, wait=True).close()
    app = make_celery(settings)
    # Solo and thread pools ignore time limits.
    app.conf.update(worker_pool="prefork", worker_pool_start_method="fork")
    # Its danger is a pickled message, and only JSON is accepted.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    runners: list[Runner] = []
    broken, stopping = multiprocessing.RawValue("b", 0), multiprocessing.RawValue("b", 0)
    threads, busy = cores.max_threads(), multiprocessing.RawArray("i", processes)

    @signals.setup_logging.connect(weak=False)
    def keep_our_logging(**_: Any) -> None:
        pass

    @signals.worker_shutting_down.connect(weak=False)
    def take_no_more(**_: Any) -> None:
        stopping.value = 1
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C ends the worker at once

    @signals.worker_process_init.connect(weak=False)
    def load(**_: Any) -> None:
        # systemd signals every process. A child that died of it would drop its answer, and might keep the
        # lock of the pool's pipe for good. The parent ends its children, at the time limit with SIGKILL.
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        # Celery would only log an exception, and let the child spend every answer's attempts.
        try:
            cores.share(cores.Cores(core_count(), threads, busy, current_process_index(base=0)))
            stage.warm()
            store = Store(settings)
            gc.freeze()  # or each full collection would walk the models' tables
            runners.append(Runner(store, stage.function, stage.queues, lambda: bool(stopping.value)))
            workers.start_heartbeat(store, stage.queues, runners[0].idle_s)
            if stage.release_memory:
                threading.Thread(
                    target=_release_when_idle, args=(stage.release_memory, runners[0]), daemon=True
                ).start()
            log.info("ready", extra={"stage": stage.name})
        except Exception:
            log.exception("the models cannot be loaded", extra={"stage": stage.name})
            if not broken.value:
                broken.value = 1
                os.kill(os.getppid(), signal.SIGTERM)

    @app.task(name=TASK, shared=False)
    @cores.at_work()
    def work(queue: str) -> None:
        deadline = time.monotonic() + _SLICE_S
        try:
            while runners and not stopping.value and time.monotonic() < deadline:
                # A job that came in meanwhile has a message of its own.
                if not (runners[0].run_next(queue) and runners[0].saw_more):
                    break
        except Unavailable as error:
            log.warning("the store is down; work waits", extra={"stage": stage.name, "error": str(error)})
        except Exception:
            log.exception("a job could not be ended", extra={"stage": stage.name})

    worker = app.Worker(
        hostname=f"{stage.name}-{os.getpid()}@{socket.gethostname()}",
        queues=stage.queues,
        concurrency=processes,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    if processes > 1:
        _warm_before_fork(stage)
    gc.freeze()  # or a collection would copy every page that the children share with this process
    worker.start()
    if broken.value:
        raise SpeakscoreError(f"The {stage.name} worker cannot load its models. The log has the cause.")
    if worker.exitcode:
        raise SystemExit(worker.exitcode)
