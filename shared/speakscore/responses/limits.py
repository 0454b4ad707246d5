"""Admission control: the limits on disk space and backlog beyond which uploads are refused."""

import shutil
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, func, select

from speakscore.errors import Busy, DiskFull
from speakscore.responses.tables import jobs
from speakscore.settings import Settings

_RECOUNT_S = 1.0


@dataclass
class _Count:
    value: int
    taken_at: float


class Limits:
    def __init__(self, settings: Settings, folders: list[Path | None]) -> None:
        self._settings = settings
        self._folders = [folder for folder in folders if folder]
        self._backlogs: dict[tuple[str, str], _Count] = {}
        self._lock = threading.Lock()

    def check_disks(self) -> None:
        """Raise `DiskFull` below the reserve, which lets accepted answers finish and old ones be erased."""
        reserve_mb = self._settings.min_free_mb
        if any(shutil.disk_usage(folder).free < reserve_mb * 2**20 for folder in self._folders):
            raise DiskFull(f"The service's disk has less than {reserve_mb} MB free. Nothing was stored.")

    def admit(self, conn: Connection, tenant: str, priority: str) -> None:
        """Raise `Busy` if the tenant's backlog at this priority is full.

        Each backlog is counted separately, so that neither another tenant nor a bulk load can shut out a live
        answer. Counting is linear in the backlog, so between counts this process adds its own uploads.
        """
        with self._lock:
            count = self._backlogs.get((tenant, priority))
            if count is None or time.monotonic() - count.taken_at > _RECOUNT_S:
                query = select(func.count()).where(jobs.c.tenant == tenant, jobs.c.priority == priority)
                count = _Count(conn.execute(query).scalar_one(), time.monotonic())
                self._backlogs[tenant, priority] = count
            if count.value >= self._settings.max_backlog:
                raise Busy(
                    f"{count.value} {priority} answers are waiting, which is the limit. Send it later."
                )
            count.value += 1
