import random
from datetime import UTC, datetime

import pytest

from speakscore.callbacks.backoff import MAX_WAIT_S, next_wait_s, parse_retry_after

DAY_S = 86400
NOON = datetime(2027, 1, 1, 12, tzinfo=UTC)


def tries(seed: int) -> list[float]:
    rng, times = random.Random(seed), [0.0]
    while (wait_s := next_wait_s(times[-1], None, DAY_S, rng)) is not None:
        assert wait_s <= MAX_WAIT_S
        times.append(times[-1] + wait_s)
    return times


@pytest.mark.parametrize("seed", range(5))
def test_tries_start_soon_thin_out_and_span_the_whole_period(seed):
    times = tries(seed)
    assert times[1] <= 2
    assert times[-1] >= DAY_S
    assert len(times) < 50
    assert times != tries(seed + 1)


def test_retry_after_is_never_undercut_and_cannot_park_an_event_for_ever():
    rng = random.Random(0)
    assert all(120 <= next_wait_s(0, 120, DAY_S, rng) <= 150 for _ in range(100))
    assert next_wait_s(600, 0, DAY_S, rng) >= 450
    assert all(next_wait_s(0, asked_s, DAY_S, rng) <= DAY_S for asked_s in (DAY_S - 1, float("inf")) * 20)


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("120", 120),
        ("Fri, 01 Jan 2027 12:01:00 GMT", 60),
        ("Fri Jan  1 12:01:00 2027", 60),
        ("Fri, 01 Jan 2027 11:00:00 GMT", 0),
        *[
            (bad, None)
            for bad in ("", "soon", "-5", "nan", "²", "Fri, 01 Jan 99999999999999999999 12:00 GMT")
        ],
    ],
)
def test_retry_after_is_read_in_both_forms(header, seconds):
    assert parse_retry_after(header, NOON) == seconds
