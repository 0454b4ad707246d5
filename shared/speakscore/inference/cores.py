"""Lends idle cores to the answers in progress.

One core for each answer gives the most throughput, so an answer gets more only while they would stand idle.
The threads at work are counted for that: in this process, and in the other processes of its worker.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, MutableSequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import Context
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from speakscore.preemption import checkpoint
from speakscore.settings import load_settings
from speakscore.settings.speech import SpeechSettings, core_count

Output = TypeVar("Output")
Other = TypeVar("Other")

_MAX_HELPERS = 1000  # never reached: threads start on demand, and some only wait for those that help them
_CHECKPOINT_EVERY_S = 0.05


@dataclass
class Cores:
    """The cores that some processes share. Each writes only its own count, so none can block the others."""

    total: int
    per_process: int
    busy: MutableSequence[int] = field(default_factory=lambda: [0])  # the threads at work in each process
    process: int = 0  # the index of this one
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def idle(self) -> int:
        """How many more threads this process may set to work. It is negative where too many are at work."""
        return min(self.per_process - self.busy[self.process], self.total - sum(self.busy))

    def add(self, count: int) -> None:
        with self._lock:
            self.busy[self.process] += count

    def take_if_idle(self) -> bool:
        with self._lock:
            if is_idle := self.idle > 0:
                self.busy[self.process] += 1
            return is_idle


class _Thread(threading.local):
    is_counted = False


_thread = _Thread()
_shared: list[Cores] = []


def max_threads() -> int:
    """The most threads at work with which a process still lends a core. Each would need memory on a GPU."""
    settings = load_settings(SpeechSettings)
    return settings.threads if settings.device == "cpu" else 1


def share(cores: Cores) -> None:
    """Count this process's threads in `cores` from now on. None may be at work."""
    cores.busy[cores.process] = 0  # a process that died leaves its count to the one that replaces it
    _shared[:] = [cores]


def _cores() -> Cores:
    if not _shared:
        _shared.append(Cores(core_count(), max_threads()))
    return _shared[0]


@cache
def _helpers(process_id: int) -> ThreadPoolExecutor:
    """A pool for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(_MAX_HELPERS, "helper")


@contextmanager
def _counted(is_counted: bool) -> Iterator[None]:
    cores, was_counted = _cores(), _thread.is_counted
    cores.add(is_counted - was_counted)
    _thread.is_counted = is_counted
    try:
        yield
    finally:
        _thread.is_counted = was_counted
        cores.add(was_counted - is_counted)


@contextmanager
def at_work() -> Iterator[None]:
    """Count this thread's core as busy within the block, which may be nested."""
    with _counted(True):
        yield


def available() -> int:
    """How many cores this thread could use now, with its own."""
    with at_work():
        return 1 + max(0, _cores().idle)


@contextmanager
def second_core() -> Iterator[bool]:
    """Take another core for the block if one is idle, and say whether one was."""
    with at_work():
        cores = _cores()
        is_taken = cores.take_if_idle()
        try:
            yield is_taken
        finally:
            cores.add(-is_taken)


def map_on_idle_cores(work: Callable[..., Output], *arguments: Iterable[Any]) -> list[Output]:
    """Like `map`, with a thread to help for each core that is or becomes idle.

    The caller does the first item, and only the caller can be preempted. A helper stops after its item once
    its core is needed elsewhere. Calls may be nested.
    """
    items = list(zip(*arguments, strict=True))
    cores, numbers, helpers = _cores(), iter(range(len(items))), list[Future[None]]()
    outputs: list[Any] = [None] * len(items)

    def help_from(number: int | None) -> None:
        _thread.is_counted = True
        try:
            while number is not None:
                outputs[number] = work(*items[number])
                number = next(numbers, None) if cores.idle >= 0 else None
        except BaseException:
            list(numbers)  # so that the others take no more
            raise
        finally:
            cores.add(-1)

    def start_helpers() -> None:
        while cores.take_if_idle():
            if (number := next(numbers, None)) is None:
                cores.add(-1)
                break
            # In a context of its own, so that the thread keeps nothing of this answer.
            helpers.append(_helpers(os.getpid()).submit(Context().run, help_from, number))

    with at_work():
        try:
            for number in numbers:
                start_helpers()
                outputs[number] = work(*items[number])
        finally:
            list(numbers)  # so that the helpers take no more after an error
            while helpers and not all(helper.done() for helper in helpers):
                with _counted(False):
                    wait(helpers, _CHECKPOINT_EVERY_S)
                checkpoint()
    for helper in helpers:
        helper.result()
    return outputs


def side_by_side(first: Callable[[], Output], second: Callable[[], Other]) -> tuple[Output, Other]:
    """Call both, at the same time if a core is idle. The first should be the longer."""
    one, other = map_on_idle_cores(lambda call: call(), [first, second])
    return one, other
