"""Spreads the parts of one answer over several cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Input = TypeVar("Input")
Output = TypeVar("Output")


def map_on_threads(
    work: Callable[[Input], Output], items: Sequence[Input], thread_count: int
) -> list[Output]:
    """Map `work` over the items. The caller is one of the two or more threads, so it can be preempted."""
    pool = ThreadPoolExecutor(thread_count - 1)
    try:
        futures = [pool.submit(work, item) for item in items]
        own = {n: work(items[n]) for n in reversed(range(len(items))) if futures[n].cancel()}
        return [own[n] if n in own else future.result() for n, future in enumerate(futures)]
    finally:
        pool.shutdown(cancel_futures=True)
