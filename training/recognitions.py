"""Recognitions and features of takes, each by models that never heard its speaker."""

from dataclasses import replace

from speakscore.records import Features, Recognition, Task
from training.alignments import aligned
from training.cache import cached
from training.listener import listener_without
from training.takes import Take


def extracted(take: Take, with_text: bool = True) -> tuple[Recognition, Features, Task]:
    """The text changes nothing in a recognition but `fit`, so one serves both."""

    def mark() -> tuple[Recognition, Features]:
        recognition, features = aligned(take)
        return listener_without(take.speaker).marked(recognition, take.hearing().windows), features

    recognition, features = cached(f"recognised/{take.key}", tuple[Recognition, Features], mark)
    if with_text:
        return recognition, features, Task(text=take.text)
    return replace(recognition, fit=None), features, Task()
