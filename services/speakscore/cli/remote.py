"""What the commands that talk to a running service share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlsplit

from speakscore.client import Client, check_address
from speakscore.errors import SpeakscoreError
from speakscore.settings import load_settings

_PATIENCE_S = 900


def _key(url: str) -> str:
    settings = load_settings()
    if settings.api_key:
        return settings.api_key.get_secret_value()
    # The key that `serve` made on this machine is an operator's, and is sent to no other machine.
    if urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1"):
        from speakscore.tenants.keys import default_key_path

        if (path := default_key_path(settings)).is_file():
            return path.read_text()
    raise SpeakscoreError("Give the service's API key in SPEAKSCORE_API_KEY.")


def connect(url: str) -> Client:
    """Connect to the service. A wrong address or key fails at once; later outages are retried."""
    check_address(url)
    client = Client(url, _key(url), patience_s=0)
    client.check_key()
    client.patience_s = _PATIENCE_S
    return client


@contextmanager
def output(path: Path | None) -> Iterator[BinaryIO]:
    """Open standard output, or a file that replaces any earlier one only when it is complete."""
    if path is None:
        yield sys.stdout.buffer
        return
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise SpeakscoreError(f"The table is CSV, which a spreadsheet opens. Name it {path.stem}.csv.")
    partial = path.with_name(f".{path.name}.partial")
    try:
        file = partial.open("wb")
    except OSError as error:
        raise SpeakscoreError(f"Cannot write {path}: {error.strerror}.") from error
    try:
        with file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
