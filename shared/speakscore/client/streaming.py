"""The client's side of the WebSocket: it sends an answer while it is recorded, and resumes after a drop."""

import json
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import httpx
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from speakscore.client.retries import ApiError, Backoff, Unreachable
from speakscore.errors import SpeakscoreError
from speakscore.result import Result

_MAX_MESSAGE_BYTES = 2**18


class _Recording:
    """Takes the pieces in a thread of its own, so that no outage holds up a microphone."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self.data = bytearray()
        self.finished = self.abandoned = False
        self.error: BaseException | None = None
        self.changed = threading.Condition()
        threading.Thread(target=self._take, args=(pieces,), name="recording", daemon=True).start()

    def _take(self, pieces: Iterable[bytes]) -> None:
        try:
            for piece in pieces:
                with self.changed:
                    if self.abandoned:
                        return
                    self.data.extend(memoryview(piece).cast("B"))
                    self.changed.notify_all()
        except BaseException as error:
            self.error = error
        with self.changed:
            self.finished = True
            self.changed.notify_all()

    def send(self, connection: ClientConnection, offset: int, stop: threading.Event) -> None:
        """Send the audio from `offset` as it comes, and then its end."""
        with suppress(ConnectionClosed):
            while True:
                with self.changed:
                    while not (len(self.data) > offset or self.finished or stop.is_set()):
                        self.changed.wait()
                    piece = self.data[offset : offset + _MAX_MESSAGE_BYTES]
                if stop.is_set() or not piece:
                    break
                connection.send(piece)
                offset += len(piece)
            if self.error:
                connection.close()  # without an end, so that what came is flagged as interrupted
            elif not stop.is_set():
                connection.send('{"type": "end"}')


class Streamer:
    """Streams one answer, over as many connections as it takes."""

    def __init__(
        self,
        url: httpx.URL,
        headers: dict[str, str],
        start: dict[str, Any],
        on_message: Callable[[dict[str, Any]], object] | None,
    ) -> None:
        self._url = url.copy_with(scheme="wss" if url.scheme == "https" else "ws")
        self._headers = headers
        self._start = start
        self._on_message = on_message
        self._accepted_id: str | None = None
        self._backoff: Backoff | None = None  # from the first fault since the last progress

    def run(self, pieces: Iterable[bytes], patience_s: float) -> Result:
        recording = _Recording(pieces)
        try:
            while isinstance(outcome := self._attempt(recording), SpeakscoreError):
                if recording.error:
                    raise recording.error
                self._backoff = self._backoff or Backoff(patience_s)
                self._backoff.wait_or_raise(outcome)
            return outcome
        finally:
            recording.abandoned = True

    def _attempt(self, recording: _Recording) -> Result | SpeakscoreError:
        try:
            connection = connect(
                str(self._url),
                ssl=httpx.create_ssl_context() if self._url.scheme == "wss" else None,
                additional_headers=self._headers,
                compression=None,
                max_size=None,
            )
        except InvalidStatus as error:
            detail = f"{self._url} did not open a WebSocket. A proxy may not pass them on."
            return ApiError(error.response.status_code, "not_speakscore", detail)
        except (OSError, WebSocketException) as error:
            return Unreachable(f"No reply from {self._url}: {error}")
        stop = threading.Event()
        try:
            with connection:
                return self._converse(connection, recording, stop)
        except ConnectionClosed as error:
            answer = f" The answer's id is {self._accepted_id}." if self._accepted_id else ""
            return Unreachable(f"The connection to {self._url} was lost: {error}.{answer}")
        finally:
            with recording.changed:
                stop.set()
                recording.changed.notify_all()

    def _converse(
        self, connection: ClientConnection, recording: _Recording, stop: threading.Event
    ) -> Result | ApiError:
        with suppress(ConnectionClosed):  # the refusal has yet to be read
            connection.send(json.dumps(self._start))
        while True:
            message = json.loads(connection.recv())
            if self._on_message:
                self._on_message(message)
            match message["type"]:
                case "accepted":
                    self._accepted_id = message["id"]
                    if not message["ended"]:
                        sending = (connection, message["bytes"], stop)
                        threading.Thread(target=recording.send, args=sending, daemon=True).start()
                case "stored":
                    # Not before: under an idempotency key that was in use, the audio is still to be compared.
                    self._start, self._backoff = {"resume": self._accepted_id}, None
                case "result":
                    return Result.model_validate(message["result"])
                case "error":
                    return ApiError(*(message["problem"][name] for name in ("status", "code", "detail")))
