"""Progress of a long loop, on standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Element = TypeVar("Element")


def with_progress(label: str) -> Callable[[Iterable[Element], int], Iterable[Element]]:
    def track_steps(steps: Iterable[Element], total: int) -> Iterator[Element]:
        console = Console(stderr=True)
        if console.is_terminal:
            yield from track(steps, label, total, console=console)
            return
        for done, step in enumerate(steps, 1):  # a log cannot redraw a bar
            if done * 10 // total > (done - 1) * 10 // total and (total >= 100 or done == total):
                print(f"{label}: {done} of {total}", file=sys.stderr, flush=True)
            yield step

    return track_steps
