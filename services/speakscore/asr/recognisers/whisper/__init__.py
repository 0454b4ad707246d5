"""The Whisper recogniser, for any checkpoint given by hub name or folder."""

from speakscore.asr.recognisers.whisper.convert import converted
from speakscore.asr.recognisers.whisper.model import Whisper


def prepare(model: str) -> None:
    converted(model)


def load(model: str) -> Whisper:
    return Whisper(converted(model))
