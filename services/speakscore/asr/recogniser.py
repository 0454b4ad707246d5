"""What every recogniser offers. One named `kind:model` lives in the module `kind` of this package.

That module has `prepare(model)`, which fetches what it needs and loads nothing, and `load(model)`.
"""

from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Protocol

from speakscore.asr.speech import Speech
from speakscore.errors import SpeakscoreError
from speakscore.languages import Language
from speakscore.records import Word

if TYPE_CHECKING:
    from speakscore.asr.whisper.model import Heard

KINDS = ("whisper", "vosk")


class RecogniserError(SpeakscoreError):
    pass


@dataclass(frozen=True)
class Transcription:
    words: tuple[Word, ...]
    languages: dict[str, float] = field(default_factory=dict)  # each one's probability, where that is known
    heard: tuple["Heard", ...] = ()  # encoder states, from a recogniser that has an encoder


class Recogniser(Protocol):
    def transcribe(self, speech: Speech, language: Language) -> Transcription:
        """Words split as the language splits them, with times in the whole recording."""


def _module(name: str) -> tuple[ModuleType, str]:
    kind, _, model = name.partition(":")
    if kind not in KINDS or not model:
        forms = " or ".join(f"{kind}:MODEL" for kind in KINDS)
        raise RecogniserError(f"{name!r} does not name a recogniser. Write {forms}.")
    return import_module(f"speakscore.asr.{kind}"), model


def prepare_recogniser(name: str) -> None:
    module, model = _module(name)
    module.prepare(model)


@cache
def load_recogniser(name: str) -> Recogniser:
    module, model = _module(name)
    return module.load(model)
