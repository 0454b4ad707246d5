from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from speakscore.callbacks.shares import MAX_OPEN, PER_RECEIVER, PER_TENANT, shares


def after(*rounds: dict[str, str]) -> list[tuple[str, str]]:
    """The open requests, if none ever ends."""
    held = []
    for due in rounds:
        held += [(receiver, due[receiver]) for receiver in Counter(shares(due, held)).elements()]
    return held


def test_hundreds_of_stalled_receivers_leave_room_for_another_of_the_same_tenant():
    stalled = {f"a {number}": "a" for number in range(200)}
    assert shares({"a healthy": "a"}, after(stalled, stalled)) == {"a healthy": 1}


def test_one_tenant_cannot_take_every_request_however_many_hosts_it_names():
    stalled = {f"a {number}": "a" for number in range(5000)}
    assert shares({"b healthy": "b"}, after(stalled, stalled)) == {"b healthy": 1}


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 700)), max_size=6))
def test_no_limit_is_ever_passed(rounds):
    held = after(*({f"{tenant} {number}": tenant for number in range(count)} for tenant, count in rounds))
    assert len(held) <= MAX_OPEN
    assert max(Counter(held).values(), default=0) <= PER_RECEIVER
    assert max(Counter(tenant for _, tenant in held).values(), default=0) <= PER_TENANT
