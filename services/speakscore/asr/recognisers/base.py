"""What every recogniser offers."""

from dataclasses import dataclass, field
from typing import Protocol

from speakscore.asr.encoded_window import EncodedWindow
from speakscore.asr.vad import Speech
from speakscore.errors import SpeakscoreError
from speakscore.languages import Language
from speakscore.records import Word


class RecogniserError(SpeakscoreError):
    pass


@dataclass(frozen=True)
class Transcription:
    words: tuple[Word, ...]
    languages: dict[str, float] = field(default_factory=dict)  # the probability of each, where it is known
    windows: tuple[EncodedWindow, ...] = ()  # encoder states, from a recogniser that has an encoder


class Recogniser(Protocol):
    def transcribe(self, speech: Speech, language: Language) -> Transcription:
        """Recognise the words, split by the language's rules and timed in the whole recording."""
