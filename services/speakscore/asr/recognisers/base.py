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
    languages: dict[str, float] = field(default_factory=dict)  # each one's probability, where that is known
    heard: tuple[EncodedWindow, ...] = ()  # encoder states, from a recogniser that has an encoder


class Recogniser(Protocol):
    def transcribe(self, speech: Speech, language: Language) -> Transcription:
        """Words split as the language splits them, with times in the whole recording."""
