"""Recognitions and features of utterances, each from models that were not trained on its speaker."""

from msgspec import structs

from recipes.alignments import aligned
from recipes.cache import cached
from recipes.frame_scorer import frame_scorer_without
from recipes.utterances import Utterance
from speakscore.records import Features, Recognition, Task


def extracted(utterance: Utterance, with_text: bool = True) -> tuple[Recognition, Features, Task]:
    """An utterance's recognition, features and task.

    The text changes only `text_alignment`, so one cached recognition serves with and without it.
    """

    def predict() -> tuple[Recognition, Features]:
        recognition, features = aligned(utterance)
        return frame_scorer_without(utterance.speaker).with_predictions(
            recognition, utterance.encoding().windows
        ), features

    recognition, features = cached(f"recognised/{utterance.key}", tuple[Recognition, Features], predict)
    if with_text:
        return recognition, features, Task(text=utterance.text)
    return structs.replace(recognition, text_alignment=None), features, Task()
