"""How many requests each receiver may have open, so that slow ones cannot use up the worker."""

from collections import Counter
from collections.abc import Collection, Mapping

PER_RECEIVER = 32
CROWDED = 256  # from here on, only a receiver with nothing open gets a request
PER_TENANT = 512
MOST = 900  # under the usual limit of 1,024 open files


def shares(due: Mapping[str, str], open_requests: Collection[tuple[str, str]]) -> dict[str, int]:
    """New requests for each due receiver. Both arguments pair a receiver with its tenant."""
    by_receiver = Counter(receiver for receiver, _ in open_requests)
    by_tenant = Counter(tenant for _, tenant in open_requests)
    total, granted = len(open_requests), {}
    for receiver, tenant in due.items():
        held = by_receiver[receiver]
        wanted = max(min(PER_RECEIVER - held, CROWDED - total), 0 if held else 1)
        if (count := min(wanted, PER_TENANT - by_tenant[tenant], MOST - total)) > 0:
            granted[receiver] = count
            by_tenant[tenant] += count
            total += count
    return granted
