"""Exponential backoff for callback retries."""

import random
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

MIN_WAIT_S = 2.0
MAX_WAIT_S = 3600.0
MAX_RETRY_AFTER_S = 86400.0
JITTER = 0.25


def next_wait_s(
    elapsed_s: float, retry_after_s: float | None, retry_for_s: float, rng: random.Random
) -> float | None:
    """Return the wait before a retry, `elapsed_s` after the first attempt, or None to give up.

    Waiting as long as has already passed doubles the wait each time, and needs no count to be reset
    by a replay.
    """
    if elapsed_s >= retry_for_s:
        return None
    wait_s = min(max(elapsed_s, MIN_WAIT_S), MAX_WAIT_S) * rng.uniform(1 - JITTER, 1)
    if retry_after_s is None:
        return wait_s
    # Never sooner than asked, and not every event at the same instant.
    return max(wait_s, min(retry_after_s * rng.uniform(1, 1 + JITTER), MAX_RETRY_AFTER_S))


def parse_retry_after(header: str, now: datetime) -> float | None:
    """Parse either form of the Retry-After header into seconds from now, or None if it is invalid."""
    if header.isascii() and header.isdigit():
        return float(header)
    try:
        moment = parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return None
    return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - now).total_seconds())
