"""How a worker process shares its time between priorities, and between long answers and short ones."""

import time
from collections.abc import Callable

from speakscore.responses.jobs import EARLY, PRIORITIES, Job, Lease
from speakscore.settings import Settings

LIVE_SHARE = 9  # seconds of live audio for each second of other audio, while both are waiting
MIN_RUN_S = 0.2  # of work on a long answer between pauses, so that a short one never looks for others
MAX_DEPTH = 2  # of paused answers, each of which keeps its memory
_SHORTER_BY = 4
_PAUSE_PER_RUN = 4  # so a long answer keeps about a fifth of the worker
_PAUSED_SHARE_OF_LIMIT = 0.25


class PriorityShare:
    """Puts live answers first, but not so that a flood of them stops all other work."""

    def __init__(self) -> None:
        self._live_due_s = LIVE_SHARE

    @property
    def order(self) -> tuple[str, ...]:
        live, others = (PRIORITIES[0], EARLY), PRIORITIES[1:]
        return (*live, *others) if self._live_due_s > 0 else (*others, *live)

    def charge(self, job: Job) -> None:
        if job.priority == "live":
            self._live_due_s -= job.audio_s
        elif job.priority != EARLY:  # its audio is charged when the answer ends
            self._live_due_s = LIVE_SHARE * job.audio_s


class Pauses:
    """At a job's checkpoints, pauses it for live answers that are much shorter.

    They run in the same process, so they count against the job's time limit, and a crash in one ends both.
    A job's last attempt is therefore never paused, and no job fails because of another.
    """

    def __init__(self, lease: Lease, settings: Settings, run_short: Callable[[int], bool]) -> None:
        """`run_short` runs one live job of at most so many seconds of audio, and says if there was one."""
        self._run_short = run_short
        self._max_audio_s = lease.job.audio_s // _SHORTER_BY
        allowed = self._max_audio_s and lease.attempt < settings.max_attempts
        self._allowance_s = _PAUSED_SHARE_OF_LIMIT * settings.time_limit_s if allowed else 0.0
        self._resumed_at = time.monotonic()
        self.total_s = 0.0

    def __call__(self) -> None:
        paused_at = time.monotonic()
        ran_s = paused_at - self._resumed_at
        if ran_s < MIN_RUN_S or self.total_s >= self._allowance_s:
            return
        while self._run_short(self._max_audio_s) and time.monotonic() - paused_at < _PAUSE_PER_RUN * ran_s:
            pass
        self._resumed_at = time.monotonic()
        self.total_s += self._resumed_at - paused_at
