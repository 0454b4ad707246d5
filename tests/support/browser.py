"""Chromium, driven by Playwright."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from tests.support.tools import need


@contextmanager
def chromium(microphone: Path | None = None) -> Iterator[Browser]:
    """`microphone` is a WAV file, which pages then hear."""
    program = need("chromium", "chromium-browser")
    flags = ["--disable-gpu", "--disable-quic"]
    if microphone:
        flags += ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
        flags += [f"--use-file-for-fake-audio-capture={microphone}"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=flags) as browser,
    ):
        yield browser
