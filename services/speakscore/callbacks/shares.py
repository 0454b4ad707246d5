"""Concurrency limits for each receiver and tenant, so that slow receivers cannot exhaust the worker."""

from collections import Counter
from collections.abc import Collection, Mapping

PER_RECEIVER = 32
SOFT_LIMIT = 256  # with this many open in all, only a receiver with none open gets a request
PER_TENANT = 512
MAX_OPEN = 900  # under the usual limit of 1,024 open files


def shares(due: Mapping[str, str], open_requests: Collection[tuple[str, str]]) -> dict[str, int]:
    """Return how many requests each due receiver may start. Both arguments pair receivers with tenants."""
    by_receiver = Counter(receiver for receiver, _ in open_requests)
    by_tenant = Counter(tenant for _, tenant in open_requests)
    total, granted = len(open_requests), {}
    for receiver, tenant in due.items():
        open_count = by_receiver[receiver]
        wanted = max(min(PER_RECEIVER - open_count, SOFT_LIMIT - total), 0 if open_count else 1)
        if (count := min(wanted, PER_TENANT - by_tenant[tenant], MAX_OPEN - total)) > 0:
            granted[receiver] = count
            by_tenant[tenant] += count
            total += count
    return granted
