"""Closes HTTP connections whose client has stalled. Uvicorn times out only between requests."""

import asyncio

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

MIN_PROGRESS_BYTES = 1024
_CHECKS_PER_TIMEOUT = 5


class TimedProtocol(H11Protocol):
    """Allows the keep-alive timeout for sending each kilobyte of a request, or taking more of a reply."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._note_progress()
        self._check()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        begins_request = self.conn.their_state is h11.IDLE and not self.conn.trailing_data[0]
        self._received += len(data)
        if begins_request or self._received >= MIN_PROGRESS_BYTES:
            self._note_progress()
        super().data_received(data)

    def resume_writing(self) -> None:
        self._note_progress()
        super().resume_writing()

    def on_response_complete(self) -> None:
        self._note_progress()
        super().on_response_complete()

    def _note_progress(self) -> None:
        self._progress_at, self._received = self.loop.time(), 0

    def _check(self) -> None:
        if self.transport.get_protocol() is not self:  # it has become a WebSocket
            return
        awaits_request = self.conn.their_state in (h11.IDLE, h11.SEND_BODY) and not self.flow.read_paused
        if not (awaits_request or self.flow.write_paused):
            self._note_progress()
        elif self.loop.time() - self._progress_at > self.timeout_keep_alive:
            self.transport.abort()
        self._timer = self.loop.call_later(self.timeout_keep_alive / _CHECKS_PER_TIMEOUT, self._check)
