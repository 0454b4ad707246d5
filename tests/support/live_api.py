"""The API on a loopback port, in a thread of the test's process. No worker runs."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from speakscore.ingest.server import PROTOCOLS


@contextmanager
def live_api(app: ASGIApp, port: int = 0, **options: object) -> Iterator[str]:
    """Yields its URL."""
    server = uvicorn.Server(uvicorn.Config(app, **PROTOCOLS, log_config=None, lifespan="off", **options))
    with socket.create_server(("127.0.0.1", port)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
