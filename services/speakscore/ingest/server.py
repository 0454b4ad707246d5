"""Serving the API."""

import gc
import logging
import socket
from types import FrameType
from typing import Any

import uvicorn

from speakscore.audio.decoding import MAX_BYTES
from speakscore.ingest.app import create_app
from speakscore.ingest.connections import TimedProtocol
from speakscore.models.bundle import BundleCheck
from speakscore.responses.store import Store
from speakscore.tenants import keys

PROTOCOLS: dict[str, Any] = {
    "http": TimedProtocol,
    "ws": "websockets-sansio",
    "ws_max_size": MAX_BYTES + 2**20,
    # A client that is busy sending may answer no ping. An answer whose client has gone is ended as idle.
    "ws_ping_timeout": None,
    "ws_per_message_deflate": False,  # audio hardly compresses
}

log = logging.getLogger(__name__)


def run(store: Store, listener: socket.socket, check_bundle: BundleCheck) -> None:
    """Serve until SIGTERM, and then until the requests in progress are answered."""
    store.refuse_wrong_audio_store()  # or its uploads would go where no worker looks
    app = create_app(store, check_bundle)

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            app.state.waiter.closing = True
            super().handle_exit(sig, frame)

    key_from = "SPEAKSCORE_API_KEY" if store.settings.api_key else keys.default_key_path(store.settings)
    log.info("listening", extra={"port": listener.getsockname()[1], "operator_key_in": key_from})
    config = uvicorn.Config(
        app,
        **PROTOCOLS,
        log_config=None,
        access_log=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=20,
    )
    gc.freeze()  # or each full collection walks every imported module, and stalls all requests
    Server(config).run([listener])
