"""Works on several answers at once, in threads that share the models."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Input = TypeVar("Input")
Output = TypeVar("Output")

_AHEAD = 64  # tasks queued for each worker: enough sentences to keep the others busy behind a long answer


def worker_count() -> int:
    """How many answers to work on at once: one on each core. Call it before NumPy is imported."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads spin, and its products here are small
    from speakscore.settings import load_settings
    from speakscore.settings.speech import SpeechSettings

    return load_settings(SpeechSettings).threads


def in_order(work: Callable[[Input], Output], items: Iterable[Input], workers: int) -> Iterator[Output]:
    """Map `work` over the items in threads, in order. Read-ahead is bounded, so results cannot pile up."""
    from speakscore.inference.cores import at_work

    pool, ahead = ThreadPoolExecutor(workers), deque[Future[Output]]()
    try:
        for item in items:
            ahead.append(pool.submit(at_work()(work), item))
            if len(ahead) > _AHEAD * workers:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
