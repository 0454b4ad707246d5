"""Loads a model on first use, however many threads want it then."""

import threading
from collections.abc import Callable
from functools import cache, wraps
from typing import ParamSpec, TypeVar, cast

Parameters = ParamSpec("Parameters")
Model = TypeVar("Model")


def loaded_once(load: Callable[Parameters, Model]) -> Callable[Parameters, Model]:
    """Like `functools.cache`, but a second thread waits for the first one's model."""
    cached, lock = cast(Callable[Parameters, Model], cache(load)), threading.RLock()

    @wraps(load)
    def locked(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Model:
        with lock:
            return cached(*args, **kwargs)

    return locked
