"""The client's errors, and when it tries again."""

import random
import time

from speakscore.errors import SpeakscoreError

RETRYABLE = {429, 502, 503, 504, 507}


class ApiError(SpeakscoreError):
    """The service refused. `code` and `detail` are those of its problem document."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(f"{detail} ({status} {code})")
        self.status, self.code, self.detail = status, code, detail


class Unreachable(SpeakscoreError):
    """No reply came, so the request may or may not have been carried out."""


class Backoff:
    """Exponential backoff with jitter, for up to `patience_s` from now."""

    def __init__(self, patience_s: float) -> None:
        self._deadline = time.monotonic() + patience_s
        self._delay_s = 0.25

    def wait_or_raise(self, fault: SpeakscoreError, retry_after_s: float = 0.0) -> None:
        """Wait for the next try. Raise the fault if there is no time for one, or if it would not help."""
        wait_s = retry_after_s + self._delay_s * random.uniform(0.5, 1)
        is_final = isinstance(fault, ApiError) and fault.status not in RETRYABLE
        if is_final or time.monotonic() + wait_s > self._deadline:
            raise fault
        time.sleep(wait_s)
        self._delay_s = min(2 * self._delay_s, 4)
