"""Compiles loops over arrays to machine code, with numba."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from speakscore.inference.loading import loaded_once
from speakscore.settings.speech import SpeechSettings

Parameters = ParamSpec("Parameters")
Output = TypeVar("Output")


def compiled(*fast_math: str) -> Callable[[Callable[Parameters, Output]], Callable[Parameters, Output]]:
    """Compile a function when it is first called, since numba is slow to import.

    The code is kept with the converted models, as the installation may be read-only. It releases the GIL. It
    rounds as NumPy does, but for LLVM's `fast_math` flags. To be vectorised, a maximum needs "nnan" and
    "nsz", which change no result, and a sum of floats needs "reassoc", which does.
    """
    options: dict[str, Any] = {"nogil": True, "fastmath": set(fast_math), "error_model": "numpy"}

    def decorate(loop: Callable[Parameters, Output]) -> Callable[Parameters, Output]:
        @loaded_once
        def machine_code() -> Callable[Parameters, Output]:
            import numba

            vars(numba.config)["CACHE_DIR"] = str(SpeechSettings().model_dir / "compiled")
            try:
                return numba.njit(cache=True, **options)(loop)
            except RuntimeError:  # no folder can be written, so each process compiles it
                return numba.njit(**options)(loop)

        @wraps(loop)
        def call(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Output:
            return machine_code()(*args, **kwargs)

        return call

    return decorate
