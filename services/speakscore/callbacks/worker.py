"""The delivery worker: many requests at once on one event loop, fed straight from the outbox.

It takes no broker message. Its work is waiting, which a process for each request would multiply, and
retries are due by the clock, so the table has to be polled in any case.
"""

import asyncio
import logging
import math
import random
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

from speakscore.callbacks import claims, shares
from speakscore.callbacks.backoff import next_wait_s
from speakscore.callbacks.claims import Delivery, Outcome
from speakscore.callbacks.sender import Reply, Sender
from speakscore.db.columns import now
from speakscore.errors import Unavailable
from speakscore.monitoring import workers
from speakscore.responses.store import Store
from speakscore.settings import load_settings, logs
from speakscore.settings.callbacks import CallbackSettings
from speakscore.webhooks.urls import Guard

POLL_S = 0.1
IDLE_POLL_S, IDLE_AFTER_S = 0.5, 60.0
OUTAGE_POLL_S = 1.0
LEASE_MARGIN_S = 10.0

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, store: Store, sender: Sender, retry_for_s: float) -> None:
        self._store = store
        self._sender = sender
        self._retry_for_s = retry_for_s
        self._rng = random.Random()
        self._sending: dict[asyncio.Task[Outcome], Delivery] = {}
        self._wake = asyncio.Event()
        self._stopping = False

    def stop(self) -> None:
        """Stop leasing events. `serve` returns once the open requests have ended."""
        self._stopping = True
        self._wake.set()

    async def serve(self) -> None:
        loop = asyncio.get_running_loop()
        # A name lookup blocks a thread. Slow ones must hold up neither other lookups nor the store.
        loop.set_default_executor(ThreadPoolExecutor(shares.MAX_OPEN))
        last_sent_at = -math.inf
        with ThreadPoolExecutor(1) as database:
            while self._sending or not self._stopping:
                self._wake.clear()
                ended = [task for task in self._sending if task.done()]
                outcomes = [task.result() for task in ended]
                busy = [
                    (request.receiver, request.tenant)
                    for task, request in self._sending.items()
                    if not task.done()
                ]
                try:
                    claimed = await loop.run_in_executor(database, self._record_and_claim, outcomes, busy)
                except Unavailable as error:
                    log.warning("the store cannot be used", extra={"error": str(error)})
                    if self._stopping and not busy:
                        return  # What could not be recorded is sent again when its lease ends.
                    await asyncio.sleep(OUTAGE_POLL_S)
                    continue
                for task in ended:
                    del self._sending[task]
                for delivery in claimed:
                    task = asyncio.create_task(self._attempt(delivery))
                    task.add_done_callback(lambda _: self._wake.set())
                    self._sending[task], last_sent_at = delivery, loop.time()
                is_idle = loop.time() - last_sent_at > IDLE_AFTER_S
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._wake.wait(), IDLE_POLL_S if is_idle else POLL_S)

    def _record_and_claim(self, outcomes: list[Outcome], busy: list[tuple[str, str]]) -> list[Delivery]:
        """Record what has ended and lease what is due. An idle pass takes no write lock."""
        with self._store.read() as conn:
            counts = {} if self._stopping else shares.shares(claims.due_receivers(conn), busy)
        if not outcomes and not counts:
            return []
        with self._store.write() as conn:
            # In a fixed order, so that two workers cannot each wait for a row that the other has locked.
            for outcome in sorted(outcomes, key=lambda outcome: outcome.delivery.number):
                claims.record(conn, outcome)
            return claims.claim(conn, counts, self._sender.timeout_s + LEASE_MARGIN_S) if counts else []

    async def _attempt(self, delivery: Delivery) -> Outcome:
        log_fields = {"id": delivery.subject, "tenant": delivery.tenant, "event": delivery.id}
        try:
            reply = await self._sender.send(delivery.url, delivery.id, delivery.body, delivery.secrets)
        except Exception:
            log.exception("a callback could not be sent", extra=log_fields)
            reply = Reply(error="the service failed; its log has the cause")
        moment, wait_s = now(), None
        if not reply.delivered and not reply.gone:
            elapsed_s = (moment - delivery.first_tried_at).total_seconds()
            wait_s = next_wait_s(elapsed_s, reply.retry_after_s, self._retry_for_s, self._rng)
        outcome = Outcome(
            delivery, reply, moment, None if wait_s is None else moment + timedelta(seconds=wait_s)
        )
        result_fields = {
            "attempt": delivery.attempt,
            "state": outcome.state,
            "status": reply.status,
            "error": reply.error,
        }
        log.log(
            logging.INFO if reply.delivered else logging.WARNING, "callback", extra=log_fields | result_fields
        )
        return outcome


def run() -> None:
    """Deliver callbacks until SIGTERM or Ctrl-C, and then until the open requests have ended."""
    logs.configure()
    settings = load_settings(CallbackSettings)
    sender = Sender(Guard.allowing(settings.callback_allowed_hosts), settings.callback_timeout_s)
    store = Store.open(wait=True)
    worker = Worker(store, sender, settings.callback_retry_hours * 3600)
    workers.start_heartbeat(store, [workers.CALLBACKS])

    async def until_stopped() -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, worker.stop)
        log.info("ready", extra={"stage": "callbacks"})
        await worker.serve()

    asyncio.run(until_stopped())
