"""Long polling for final results. One query serves all waiting requests, and none holds a thread."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from speakscore.db.columns import now
from speakscore.errors import Unavailable
from speakscore.responses import queries as responses
from speakscore.responses.store import Store

_MIN_POLL_S, _MAX_POLL_S = 0.01, 0.25
_POLL_SHARE = 0.02  # of the youngest answer's age, so that polling adds little to anyone's wait
_BATCH = 500


@dataclass(frozen=True)
class _Request:
    final: asyncio.Future[None]
    submitted_at: datetime


class Waiter:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: dict[str, set[_Request]] = defaultdict(set)
        self._poller: asyncio.Task[None] | None = None
        self.closing = False  # the server is stopping, and must not be held up

    async def until_final(self, response_id: str, submitted_at: datetime, seconds: float) -> None:
        """Wait until the answer is final or erased, or until the timeout."""
        request = _Request(asyncio.get_running_loop().create_future(), submitted_at)
        self._waiting[response_id].add(request)
        if self._poller is None or self._poller.done():
            self._poller = asyncio.create_task(self._poll())
        try:
            await asyncio.wait([request.final], timeout=seconds)
        finally:
            self._waiting[response_id].discard(request)
            if not self._waiting[response_id]:
                del self._waiting[response_id]

    def _ended(self, ids: list[str]) -> set[str]:
        if self.closing:
            return set(ids)
        try:
            with self._store.read() as conn:
                batches = (ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH))
                return set(ids).difference(*(responses.unfinished(conn, batch) for batch in batches))
        except Unavailable:
            return set()

    def _poll_interval_s(self) -> float:
        """Poll less often with many waiters or old answers: in a backlog, the CPU is better spent scoring."""
        times = (request.submitted_at for requests in self._waiting.values() for request in requests)
        age_s = (now() - max(times, default=now())).total_seconds()
        return min(max(_MIN_POLL_S * len(self._waiting), _POLL_SHARE * age_s), _MAX_POLL_S)

    async def _poll(self) -> None:
        while self._waiting:
            await asyncio.sleep(self._poll_interval_s())
            for response_id in await asyncio.to_thread(self._ended, list(self._waiting)):
                for request in self._waiting.get(response_id, ()):
                    if not request.final.done():
                        request.final.set_result(None)
