"""A bare client of the streaming WebSocket, which shows every message."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from websockets.sync.client import ClientConnection, connect

from speakscore.ingest.app import create_app
from speakscore.responses.store import Store
from speakscore.runtime.bundle_check import check_bundle
from tests.support.live_api import live_api
from tests.support.service import KEY

PCM = {"format": "pcm_s16le", "sample_rate": 16_000}


class Socket:
    def __init__(self, connection: ClientConnection) -> None:
        self.connection = connection

    def send(self, message: dict | str | bytes) -> None:
        self.connection.send(json.dumps(message) if isinstance(message, dict) else message)

    def until(self, kind: str, timeout_s: float = 30) -> dict:
        """Return the next message of this type. Only `stored` and `partial` may come before it."""
        while (message := json.loads(self.connection.recv(timeout_s)))["type"] != kind:
            assert message["type"] in ("stored", "partial"), message
        return message

    def store(self, audio: bytes, size: int | None = None) -> None:
        """Send audio, and wait until so many bytes are stored."""
        self.send(audio)
        while self.until("stored")["bytes"] < (size or len(audio)):
            pass

    def end(self) -> None:
        self.send({"type": "end"})

    def refusal(self) -> tuple[int, str, str]:
        problem = self.until("error")["problem"]
        return problem["status"], problem["code"], problem["detail"]


class Sockets:
    """Opens sockets to one API, and closes them at the end."""

    def __init__(self, url: str, stack: ExitStack) -> None:
        self.url, self._stack = url, stack

    def __call__(self, start: dict | str | bytes | None, key=KEY, token=None, idempotency_key=None) -> Socket:
        headers = {"Authorization": f"Bearer {key}"} if key and not token else {}
        headers |= {"Idempotency-Key": idempotency_key} if idempotency_key else {}
        connection = connect(
            f"ws{self.url.removeprefix('http')}/v1/responses/stream",
            additional_headers=headers,
            subprotocols=token and ["speakscore", token],
            proxy=None,
        )
        socket = Socket(self._stack.enter_context(connection))
        if start is not None:
            socket.send(start)
        return socket


@contextmanager
def sockets_to(store: Store) -> Iterator[Sockets]:
    """Serve the API in this process. No worker runs."""
    with live_api(create_app(store, check_bundle)) as url, ExitStack() as stack:
        yield Sockets(url, stack)
