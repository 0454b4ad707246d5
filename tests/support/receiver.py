"""A callback receiver on loopback that keeps what it is sent, and a delivery worker that may reach it."""

import asyncio
import json
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from speakscore.callbacks.sender import Sender
from speakscore.callbacks.worker import Worker
from speakscore.webhooks.urls import Guard


@dataclass(frozen=True)
class Received:
    path: str
    headers: dict[str, str]
    body: bytes
    at: float

    @property
    def result(self) -> dict[str, Any]:
        return json.loads(self.body)


Respond = Callable[[Received], tuple[int, dict[str, str]]]


class _Handler(BaseHTTPRequestHandler):
    server: "Receiver"

    def do_POST(self) -> None:
        length = int(self.headers["content-length"])
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Received(self.path, headers, self.rfile.read(length), time.monotonic())
        if len(request.body) < length:
            return
        self.server.requests.append(request)
        status, reply_headers = self.server.respond(request)
        self.send_response(status)
        for name, value in {"content-length": "0", **reply_headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


class Receiver(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, respond: Respond = lambda _: (204, {}), tls: ssl.SSLContext | None = None) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.respond = respond
        self.requests: list[Received] = []
        self.url = f"http://127.0.0.1:{self.server_port}/hook"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, *_: object) -> None:
        """Senders that time out or are killed hang up mid-request, as the tests mean them to."""


@contextmanager
def delivering(store, retry_for_s=3600.0):
    worker = Worker(store, Sender(Guard.allowing("127.0.0.1"), 300), retry_for_s)
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        loop = runner.get_loop()
        thread = threading.Thread(target=loop.run_until_complete, args=(worker.serve(),))
        thread.start()
        try:
            yield
        finally:
            loop.call_soon_threadsafe(worker.stop)
            thread.join()
