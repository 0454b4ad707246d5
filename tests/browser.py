"""Chromium, and an API in this process for it to visit."""

import shutil
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import uvicorn
from playwright.sync_api import Browser, sync_playwright

from speakscore.ingest.app import create_app
from speakscore.store.handle import Store
from tests.servers import eventually


@contextmanager
def chromium(microphone: Path | None = None) -> Iterator[Browser]:
    """`microphone` is a WAV file, which pages then hear."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Install Chromium to run this test."
    flags = ["--disable-gpu", "--disable-quic"]
    if microphone:
        flags += ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
        flags += [f"--use-file-for-fake-audio-capture={microphone}"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=flags) as browser,
    ):
        yield browser


@contextmanager
def listening(store: Store) -> Iterator[str]:
    """Yields the API's address. No worker runs."""
    server = uvicorn.Server(uvicorn.Config(create_app(store), log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            eventually(lambda: server.started, every_s=0.01)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
