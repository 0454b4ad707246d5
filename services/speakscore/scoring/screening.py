"""Decides, before any score, whether an answer can be scored fairly, and what about it is doubtful."""

from speakscore.assessment import Flag, Reason
from speakscore.records import Features, Recognition, Task


def screen(recognition: Recognition, features: Features, task: Task) -> Reason | None:
    if recognition.fault:
        return Reason(kind="technical", code=recognition.fault.code, detail=recognition.fault.detail)
    if not recognition.words:
        return Reason(kind="no_attempt", code="no_speech", detail="No speech was heard in the recording.")
    return None


def doubts(recognition: Recognition, features: Features, task: Task) -> list[Flag]:
    return []
