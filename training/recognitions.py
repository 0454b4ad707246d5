"""Recognitions and features of takes, each by a phone model that never heard its speaker."""

from dataclasses import replace

from speakscore.asr.speech import Speech
from speakscore.asr.stage import aligned_by_encoder, with_recording
from speakscore.features.stage import measure
from speakscore.records import Features, Recipe, Recognition, Task
from training.cache import cached
from training.phones import phone_model_without
from training.takes import Take

RECIPE = Recipe(unit="span")


def recognise(take: Take, task: Task) -> tuple[Recognition, Features]:
    hearing = take.hearing()
    recognition = Recognition()
    if hearing.windows:
        recognition = aligned_by_encoder(hearing.windows, task, phone_model_without(take.speaker))
    recognition = with_recording(
        recognition, hearing.samples, Speech(hearing.samples, hearing.voiced, ()), task
    )
    return recognition, measure(recognition, task, RECIPE, lambda: hearing.samples)


def extracted(take: Take, with_text: bool = True) -> tuple[Recognition, Features, Task]:
    """The text changes nothing in a recognition but `fit`, so one serves both."""
    task = Task(text=take.text)
    recognition, features = cached(
        f"recognised/{take.key}", tuple[Recognition, Features], lambda: recognise(take, task)
    )
    return (recognition, features, task) if with_text else (replace(recognition, fit=None), features, Task())
