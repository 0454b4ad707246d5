"""Runs long work, such as an export, so that it leaves the process's time to uploads."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Generator

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

_BUSY_FOR_S = 1.0
_PAUSE_PER_STEP = 3


class Pacer:
    """Python runs one thread at a time, so a busy one delays each of an upload's many waits for I/O.

    Long work therefore goes in short steps, one at a time in all, and pauses while uploads are coming in.
    """

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._upload_at = -math.inf

    def note_upload(self) -> None:
        self._upload_at = time.monotonic()

    async def paced(self, request: Request, steps: Generator[bytes, None, None]) -> AsyncIterator[bytes]:
        """Yield the chunks that are not empty, until they end or the client hangs up."""
        try:
            while not await request.is_disconnected():
                async with self._turn:
                    began = time.monotonic()
                    chunk = await run_in_threadpool(next, steps, None)
                    if (ended := time.monotonic()) - self._upload_at < _BUSY_FOR_S:
                        await asyncio.sleep(_PAUSE_PER_STEP * (ended - began))
                if chunk is None:
                    return
                if chunk:
                    yield chunk
        finally:
            steps.close()
