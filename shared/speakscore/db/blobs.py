"""Audio and other large objects, in a folder or an S3-compatible store. `put` returns once durable."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Protocol

import obstore
from obstore.exceptions import BaseError
from obstore.store import S3Store

from speakscore.errors import DiskFull, NotFound, Unavailable

_MISSING = "The file is not in the audio store."


class Blobs(Protocol):
    folder: Path | None

    def put(self, key: str, data: bytes) -> None: ...

    def get(self, key: str) -> bytes: ...

    def holds(self, key: str) -> bool: ...

    def delete(self, key: str) -> None:
        """Delete a blob. A missing blob is not an error."""

    def check(self) -> None:
        """Raise `Unavailable` if the store cannot be reached."""


def _first_line(error: BaseError) -> str:
    """Return an error's first line, with the reply's code (such as NoSuchBucket) in place of its XML."""
    codes = re.findall(r"<Code>(\w+)</Code>", str(error))
    return " ".join([str(error).splitlines()[0].partition("<?xml")[0].strip(), *codes[:1]])


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise DiskFull("The audio store's disk is full.") from error
        raise Unavailable(f"The audio store cannot be used: {error.strerror or error}") from error
    except BaseError as error:
        raise Unavailable(f"The audio store cannot be used: {_first_line(error)}") from error


def sync(path: Path) -> None:
    """Write a file or a folder through to the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        sync(folder.parent)


class FolderBlobs:
    """A blob store in a local folder.

    It replaces obstore's local store, which does not sync to disk. Writes need not be atomic, because no row
    refers to a file before it is complete. A file is not emptied before it is written, so a second process
    that stores the same bytes does not disturb a reader.
    """

    def __init__(self, folder: Path) -> None:
        self.folder: Path | None = folder
        self._root = folder
        with _translate_errors():
            _make_folder(folder)

    def put(self, key: str, data: bytes) -> None:
        path = self._root / key
        with _translate_errors():
            _make_folder(path.parent)
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:
                file.write(data)
                file.truncate()
                os.fsync(file.fileno())
            sync(path.parent)

    def get(self, key: str) -> bytes:
        with _translate_errors():
            try:
                return (self._root / key).read_bytes()
            except FileNotFoundError:
                self.check()
                raise NotFound(_MISSING) from None

    def holds(self, key: str) -> bool:
        with _translate_errors():
            return (self._root / key).exists()

    def delete(self, key: str) -> None:
        with _translate_errors():
            (self._root / key).unlink(missing_ok=True)

    def check(self) -> None:
        with _translate_errors():
            self._root.stat()


class S3Blobs:
    """A blob store in S3. The endpoint and credentials come from the usual `AWS_*` variables."""

    folder: Path | None = None

    def __init__(self, url: str) -> None:
        endpoint = os.environ.get("AWS_ENDPOINT_URL") or os.environ.get("AWS_ENDPOINT", "")
        with _translate_errors():
            self._store = S3Store.from_url(
                url,
                disable_bulk_delete=True,  # which some stores lack
                client_options={"allow_http": endpoint.startswith("http://"), "timeout": "60s"},
                retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=10)},
            )

    def put(self, key: str, data: bytes) -> None:
        with _translate_errors():
            obstore.put(self._store, key, data, use_multipart=False)

    def get(self, key: str) -> bytes:
        with _translate_errors():
            try:
                return bytes(obstore.get(self._store, key).bytes())
            except FileNotFoundError:
                self.check()
                raise NotFound(_MISSING) from None

    def holds(self, key: str) -> bool:
        with _translate_errors():
            try:
                return bool(obstore.head(self._store, key))
            except FileNotFoundError:
                self.check()
                return False

    def delete(self, key: str) -> None:
        with _translate_errors():
            try:
                obstore.delete(self._store, key)
            except FileNotFoundError:
                self.check()

    def check(self) -> None:
        with _translate_errors():
            obstore.list_with_delimiter(self._store, "none")


def open_blobs(url: str) -> Blobs:
    return S3Blobs(url) if url.startswith("s3://") else FolderBlobs(Path(url.removeprefix("file://")))
