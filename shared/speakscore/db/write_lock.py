"""The file lock that SQLite's writers share."""

import fcntl
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from speakscore.errors import Unavailable

TIMEOUT_S = 10.0
_PID_DIGITS = 10


class WriteLock:
    """An exclusive lock between threads and processes, which is waited for no longer than `TIMEOUT_S`.

    `flock` has no timeout, and polling would starve behind a process that writes without a pause. So one
    thread of each process waits in the kernel, and the writer waits for that thread.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread = threading.local()
        self._waiter = threading.Lock()
        self._waiting_since: float | None = None

    @contextmanager
    def held(self) -> Iterator[None]:
        if getattr(self._thread, "holding", False):
            raise RuntimeError("A write transaction inside another would wait for itself.")
        descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            self._acquire(descriptor)
            self._thread.holding = True
            yield
        finally:
            self._thread.holding = False
            os.close(descriptor)

    def _acquire(self, descriptor: int) -> None:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if not self._wait(descriptor):
                holder = os.pread(descriptor, _PID_DIGITS, 0).decode().strip()
                raise Unavailable(
                    f"The database cannot be used: process {holder} has held {self._path} for over "
                    f"{TIMEOUT_S:g} s. If that process is stopped or hung, continue or kill it."
                ) from None
        with suppress(OSError):  # a full disk must not stop the erasure that frees it
            os.pwrite(descriptor, f"{os.getpid():{_PID_DIGITS}}".encode(), 0)

    def _wait(self, descriptor: int) -> bool:
        """Return whether the lock was taken. Once a wait has timed out, later ones fail at once."""
        deadline = (self._waiting_since or time.monotonic()) + TIMEOUT_S
        # A duplicate shares the lock. If the writer has given up, closing it releases the lock.
        duplicate, taken = os.dup(descriptor), threading.Event()
        if not self._waiter.acquire(timeout=max(0.0, deadline - time.monotonic())):
            os.close(duplicate)
            return False
        self._waiting_since = time.monotonic()

        def wait_in_kernel() -> None:
            try:
                fcntl.flock(duplicate, fcntl.LOCK_EX)
                taken.set()
            finally:
                os.close(duplicate)
                self._waiting_since = None
                self._waiter.release()

        threading.Thread(target=wait_in_kernel, name="write-lock", daemon=True).start()
        return taken.wait(TIMEOUT_S)
