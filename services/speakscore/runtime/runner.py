"""Running one stage of one job: lease, load, call a plain function, save."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from sqlalchemy import Connection, insert

from speakscore.errors import NotFound, SpeakscoreError, Unavailable
from speakscore.models import queries as bundles
from speakscore.models.bundle import Bundle
from speakscore.preemption import at_checkpoints
from speakscore.records import Features, Recipe, Recognition, Task, pack, unpack
from speakscore.responses import cached_windows, jobs, streams
from speakscore.responses import queries as responses
from speakscore.responses.cached_windows import StoredCache
from speakscore.responses.jobs import EARLY, Lease, Stage
from speakscore.responses.queries import Response
from speakscore.responses.store import Store
from speakscore.responses.tables import stage_runs
from speakscore.result import Assessment, Reason
from speakscore.runtime import scheduling
from speakscore.workflow import results

_OUTAGE_RETRY_S = 5
_SAVE_TIMEOUT_S = 60
_LOG_RUN = insert(stage_runs)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Work:
    """What a stage may read. Each part is loaded only if it is asked for."""

    store: Store
    lease: Lease
    response: Response
    outputs: dict[Stage, bytes]

    @property
    def task(self) -> Task:
        return self.response.task

    @property
    def recipe(self) -> Recipe:
        return self.lease.job.recipe

    @property
    def is_early(self) -> bool:
        """Whether the answer is still being recorded. The stage then returns its transcript so far."""
        return self.lease.job.purpose == EARLY

    def window_cache(self) -> StoredCache:
        job = self.lease.job
        return cached_windows.open_cache(self.store, job.tenant, job.response_id, writable=self.is_early)

    def audio(self) -> bytes:
        job = self.lease.job
        if self.is_early:
            return streams.audio_so_far(self.store, job.tenant, job.response_id)
        try:
            return self.store.blobs.get(responses.audio_key(job.tenant, job.response_id))
        except NotFound:
            self.store.check_recordings()
            raise

    def recognition(self) -> Recognition:
        return unpack(Recognition, self.outputs["asr"])

    def features(self) -> Features:
        return unpack(Features, self.outputs["features"])

    def bundle(self) -> Bundle | None:
        bundle_id = self.lease.job.bundle_id
        return None if bundle_id is None else bundles.load(self.store, bundle_id)


Output = Recognition | Features | Assessment | str
StageFunction = Callable[[Work], Output]
# Returns the queues to wake, or None if the lease is lost.
Ending = Callable[[Connection], list[str] | None]


class Runner:
    """Runs jobs one at a time. A long one pauses for short live jobs from any of `queues`."""

    def __init__(
        self,
        store: Store,
        function: StageFunction,
        queues: Sequence[str] = (),
        stopping: Callable[[], bool] = lambda: False,
    ) -> None:
        self._store = store
        self._function = function
        self._queues = deque(queues)
        self._stopping = stopping
        self._share = scheduling.PriorityShare()
        self._jobs_in_hand = 0
        self._ended_at = time.monotonic()
        self.saw_more = False  # other jobs were due when the last was taken

    def idle_s(self) -> float:
        return 0.0 if self._jobs_in_hand else time.monotonic() - self._ended_at

    def run_next(self, queue: str) -> bool:
        """Run the queue's next job. Returns False if none was due."""
        store = self._store
        if not self.saw_more:  # a message often finds no work, and that needs no write
            with store.read() as conn:
                if not jobs.any_due(conn, queue):
                    return False
        with store.write() as conn:
            lease = jobs.claim(conn, queue, store.settings.lease_s, self._share.order)
            self.saw_more = jobs.any_due(conn, queue)
        if lease is None:
            return False
        if self.saw_more:
            store.broker.wake(queue)
        self._hold(lease)
        return True

    def _run_short(self, max_audio_s: int) -> bool:
        """Run one short live job inside another job, which none of its errors may reach."""
        store = self._store
        self._queues.rotate()
        try:
            with store.read() as conn:
                queue = next((q for q in self._queues if jobs.any_short_live(conn, q, max_audio_s)), None)
            if queue is None or self._stopping():
                return False
            with store.write() as conn:
                lease = jobs.claim_short_live(conn, queue, max_audio_s, store.settings.lease_s)
            if lease:
                self._hold(lease)
            return lease is not None
        except Unavailable:
            return False
        except Exception:
            log.exception("a job could not be ended")
            return False

    def _hold(self, lease: Lease) -> None:
        self._share.charge(lease.job)
        self._jobs_in_hand += 1
        try:
            with self._renewing(lease):
                self._run(lease)
        finally:
            self._ended_at = time.monotonic()
            self._jobs_in_hand -= 1

    def _run(self, lease: Lease) -> None:
        started, job = time.perf_counter(), lease.job
        try:
            with self._store.read() as conn:
                outputs = jobs.outputs(conn, lease)
                response = responses.get(conn, job.tenant, job.response_id)
        except NotFound:
            return  # erased
        work = Work(self._store, lease, response, outputs)
        # An early job only saves time, so it is not tried again.
        limit = 1 if work.is_early else self._store.settings.max_attempts
        if lease.attempt > limit:
            detail = f"The {lease.stage} stage died or ran out of time in the last of {limit} tries."
            self._end(lease, "failed", started, self._failure(work, "worker_died", detail))
            return
        if lease.previous_worker_died:
            log.warning("taking over from a worker that died", extra=_log_fields(lease))
        pauses = scheduling.Pauses(lease, self._store.settings, self._run_short)
        try:
            with at_checkpoints(pauses if self._jobs_in_hand <= scheduling.MAX_DEPTH else None):
                output = self._function(work)
            self._end(lease, "done", started + pauses.total_s, self._success(work, output))
        except Unavailable:
            log.exception("the store is down", extra=_log_fields(lease))
            self._end(lease, "error", started, _retry(lease, _OUTAGE_RETRY_S, counted=False))
        except Exception as error:
            log.exception("the stage raised an error", extra=_log_fields(lease))
            if lease.attempt < limit:
                self._end(lease, "error", started, _retry(lease, min(2 ** (lease.attempt - 1), 60)))
                return
            cause = str(error) if isinstance(error, SpeakscoreError) else type(error).__name__
            detail = f"The {lease.stage} stage failed in the last of {limit} tries: {cause}"
            self._end(lease, "failed", started, self._failure(work, "stage_error", detail))

    @staticmethod
    def _success(work: Work, output: Output) -> Ending:
        if isinstance(output, str):
            return lambda conn: streams.finish_early_job(conn, work.lease, transcript=output)
        if isinstance(output, Assessment):
            return lambda conn: results.finish(conn, work.lease, output, work.outputs)
        data = pack(output)
        return lambda conn: [queue] if (queue := jobs.advance(conn, work.lease, data)) else None

    @staticmethod
    def _failure(work: Work, code: str, detail: str) -> Ending:
        if work.is_early:  # the answer gets no more of them, and its own job does their work
            return lambda conn: streams.finish_early_job(conn, work.lease, early_at=None)

        def fail(conn: Connection) -> list[str] | None:
            bundle_id = work.lease.job.bundle_id
            failed = Assessment(
                status="failed",
                language=work.task.language,
                model=bundles.by_id(conn, bundle_id).model_name if bundle_id else None,
                reason=Reason(kind="technical", code=code, detail=detail),
            )
            return results.finish(conn, work.lease, failed, {})

        return fail

    def _end(self, lease: Lease, outcome: str, started: float, ending: Ending) -> None:
        """Save a stage's outcome, retrying through a short database outage so that the work is not lost."""
        timing = {"wait_s": lease.wait_s, "work_s": time.perf_counter() - started}
        deadline = time.monotonic() + _SAVE_TIMEOUT_S
        while True:
            try:
                with self._store.write() as conn:
                    queues = ending(conn)
                    run = {"stage": _stage_name(lease), "outcome": "lost" if queues is None else outcome}
                    conn.execute(_LOG_RUN, {"tenant": lease.job.tenant, **run, **timing})
                break
            except Unavailable:
                if time.monotonic() > deadline:
                    raise
                time.sleep(1)
        if queues:
            self._store.broker.wake(*queues)
        seconds = {name: round(value, 3) for name, value in timing.items()}
        usual = logging.DEBUG if lease.job.purpose == EARLY else logging.INFO
        level = logging.ERROR if run["outcome"] == "failed" else usual
        log.log(level, "stage ended", extra=_log_fields(lease) | run | seconds)

    @contextmanager
    def _renewing(self, lease: Lease) -> Iterator[None]:
        """Renew the lease in the background. Leases are short, so that a dead worker is noticed soon."""
        lease_s, ended = self._store.settings.lease_s, threading.Event()

        def renew() -> None:
            while not ended.wait(lease_s / 5):
                with suppress(Unavailable), self._store.write() as conn:
                    jobs.renew(conn, lease, lease_s)

        thread = threading.Thread(target=renew, name="lease", daemon=True)
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join()


def _retry(lease: Lease, delay_s: float, *, counted: bool = True) -> Ending:
    return lambda conn: [] if jobs.release(conn, lease, delay_s, counted=counted) else None


def _stage_name(lease: Lease) -> str:
    """Return the stage's name in logs and metrics, where early jobs count apart from whole answers."""
    return f"{lease.stage}_early" if lease.job.purpose == EARLY else lease.stage


def _log_fields(lease: Lease) -> dict[str, str | int]:
    job = lease.job
    return {
        "id": job.response_id,
        "tenant": job.tenant,
        "stage": _stage_name(lease),
        "attempt": lease.attempt,
    }
