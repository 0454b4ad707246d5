"""Recognitions and features of takes, each by models that never heard its speaker."""

from msgspec import structs

from recipes.alignments import aligned
from recipes.cache import cached
from recipes.frame_scorer import frame_scorer_without
from recipes.utterances import Utterance
from speakscore.records import Features, Recognition, Task


def extracted(take: Utterance, with_text: bool = True) -> tuple[Recognition, Features, Task]:
    """The text changes nothing in a recognition but `fit`, so one serves both."""

    def mark() -> tuple[Recognition, Features]:
        recognition, features = aligned(take)
        return frame_scorer_without(take.speaker).marked(recognition, take.hearing().windows), features

    recognition, features = cached(f"recognised/{take.key}", tuple[Recognition, Features], mark)
    if with_text:
        return recognition, features, Task(text=take.text)
    return structs.replace(recognition, text_alignment=None), features, Task()
