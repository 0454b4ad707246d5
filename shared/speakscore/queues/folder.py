"""Kombu's filesystem transport, made safe for processes that read and write at the same time.

Kombu's own lets a reader take a message that is half written, which ends the worker. It also moves
messages through the system's temporary folder, and keeps bindings in a file with the same race.
"""

import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads

_LONGEST_WAIT_S = 0.25


class Channel(filesystem.Channel):
    supports_fanout = False

    def get_table(self, exchange: str) -> Any:
        return super(filesystem.Channel, self).get_table(exchange)

    # Kombu's two base classes give the second parameter different names.
    def _put(self, queue: str, message: Any, **_: Any) -> None:  # type: ignore[override]
        partial = Path(self.data_folder_out) / f"{time.time_ns()}_{uuid.uuid4().hex}"
        try:
            partial.write_text(dumps(message))
            partial.rename(f"{partial}.{queue}.msg")
        except OSError:
            partial.unlink(missing_ok=True)
            raise

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        ending = f".{queue}.msg"
        for path in sorted(
            path for path in Path(self.data_folder_in).iterdir() if path.name.endswith(ending)
        ):
            try:
                text = path.read_bytes()
                path.unlink()
                return loads(text)
            except (FileNotFoundError, ValueError):
                continue  # Another worker took it, or a power cut emptied it.
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel

    def drain_events(self, connection: Any, timeout: float | None = None, **_: Any) -> Any:
        """Wait briefly for a message, because a worker checks for a stop signal only between waits."""
        return super().drain_events(connection, min(timeout or _LONGEST_WAIT_S, _LONGEST_WAIT_S))
