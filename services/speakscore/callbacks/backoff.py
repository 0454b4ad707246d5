"""When to try again."""

import random
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

SHORTEST_WAIT_S = 2.0
LONGEST_WAIT_S = 3600.0
LONGEST_RETRY_AFTER_S = 86400.0
JITTER = 0.25


def next_wait_s(
    elapsed_s: float, retry_after_s: float | None, retry_for_s: float, rng: random.Random
) -> float | None:
    """How long to wait after a failure, `elapsed_s` after the first try; None to give up.

    Waiting as long as has already passed doubles the wait each time, and needs no count to be reset
    by a replay.
    """
    if elapsed_s >= retry_for_s:
        return None
    wait_s = min(max(elapsed_s, SHORTEST_WAIT_S), LONGEST_WAIT_S) * rng.uniform(1 - JITTER, 1)
    if retry_after_s is None:
        return wait_s
    # Never sooner than asked, and not every event at the same instant.
    return max(wait_s, min(retry_after_s, LONGEST_RETRY_AFTER_S) * rng.uniform(1, 1 + JITTER))


def parse_retry_after(header: str, now: datetime) -> float | None:
    """Seconds from now, from either form of the header; None if it is neither."""
    if header.isascii() and header.isdigit():
        return float(header)
    try:
        moment = parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return None
    return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - now).total_seconds())
