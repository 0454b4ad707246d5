"""Holding requests until their answers are final. One query serves all of them, and none holds a thread."""

import asyncio
from collections import defaultdict

from speakscore.store import responses
from speakscore.store.errors import Unavailable
from speakscore.store.handle import Store

_POLL_S = 0.025
_BATCH = 500


class Waiter:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: dict[str, set[asyncio.Future[None]]] = defaultdict(set)
        self._poller: asyncio.Task[None] | None = None
        self.closing = False  # the server is stopping, and must not be held up

    async def until_final(self, response_id: str, seconds: float) -> None:
        """Also returns when the time is up, or the answer is erased."""
        final: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting[response_id].add(final)
        if self._poller is None or self._poller.done():
            self._poller = asyncio.create_task(self._poll())
        try:
            await asyncio.wait([final], timeout=seconds)
        finally:
            self._waiting[response_id].discard(final)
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

    async def _poll(self) -> None:
        while self._waiting:
            for response_id in await asyncio.to_thread(self._ended, list(self._waiting)):
                for final in self._waiting.get(response_id, ()):
                    if not final.done():
                        final.set_result(None)
            # Many waiters mean a backlog, when the processor is better spent on scoring.
            await asyncio.sleep(_POLL_S * min(len(self._waiting), 10))
