"""The clock of a question on the candidate's page. It is stored, so a reload gains no time."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Clock:
    counted_s: float = 0.0  # before it was last started
    running_since: datetime | None = None

    def elapsed_s(self, moment: datetime) -> float:
        running_s = (moment - self.running_since).total_seconds() if self.running_since else 0.0
        return self.counted_s + max(0.0, running_s)

    def started(self, moment: datetime) -> "Clock":
        return self if self.running_since else Clock(self.counted_s, moment)

    def paused(self, moment: datetime) -> "Clock":
        return Clock(self.elapsed_s(moment))
