"""Lets a worker run short work in the middle of a long answer.

Slow code calls `checkpoint` wherever the same code could safely run on another answer before it goes on: it
holds no lock, and has left nothing half done in a shared model. Outside a worker the call does nothing.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_handler: ContextVar[Callable[[], None] | None] = ContextVar("preemption", default=None)


def checkpoint() -> None:
    if handler := _handler.get():
        handler()


@contextmanager
def at_checkpoints(handler: Callable[[], None] | None) -> Iterator[None]:
    """Call `handler` at each checkpoint that this thread passes within the block."""
    token = _handler.set(handler)
    try:
        yield
    finally:
        _handler.reset(token)
