"""Loads a recogniser by name. One named `kind:model` lives in the module `kind` of this package.

That module has `prepare(model)`, which fetches what it needs and loads nothing, and `load(model)`.
"""

from functools import cache
from importlib import import_module
from types import ModuleType

from speakscore.asr.recognisers.base import Recogniser, RecogniserError

KINDS = ("whisper", "vosk")


def _module(name: str) -> tuple[ModuleType, str]:
    kind, _, model = name.partition(":")
    if kind not in KINDS or not model:
        forms = " or ".join(f"{kind}:MODEL" for kind in KINDS)
        raise RecogniserError(f"{name!r} does not name a recogniser. Write {forms}.")
    return import_module(f"speakscore.asr.recognisers.{kind}"), model


def prepare_recogniser(name: str) -> None:
    module, model = _module(name)
    module.prepare(model)


@cache
def load_recogniser(name: str) -> Recogniser:
    module, model = _module(name)
    return module.load(model)
