"""Chromium, driven by Playwright."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from tests.support.tools import need

# Lets a test reach the microphone's tracks, and the pieces of the last recording.
WATCH_MICROPHONE = """if (isSecureContext) {
    window.tracks = [];
    const open = MediaDevices.prototype.getUserMedia;
    MediaDevices.prototype.getUserMedia = async function (wanted) {
        const stream = await open.call(this, wanted);
        tracks.push(...stream.getTracks());
        return stream;
    };
    const start = MediaRecorder.prototype.start;
    MediaRecorder.prototype.start = function (slice) {
        const pieces = (window.pieces = []);
        this.addEventListener("dataavailable", ({ data }) => pieces.push(data));
        start.call(this, slice);
    };
}"""
RECORDED = "new Blob(pieces).arrayBuffer().then((bytes) => [...new Uint8Array(bytes)])"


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
