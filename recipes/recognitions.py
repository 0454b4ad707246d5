"""Recognitions and features of utterances, each from models that were not trained on its speaker."""

from recipes.alignments import aligned
from recipes.cache import cached
from recipes.folds import fold_of
from recipes.pronunciation.scorer import scorer_without
from recipes.utterances import Utterance
from speakscore.asr.acoustic.pronunciation import with_pronunciation
from speakscore.records import Features, Recognition


def extracted(utterance: Utterance) -> tuple[Recognition, Features]:
    """An utterance's recognition with its text, and its features."""

    def predict() -> tuple[Recognition, Features]:
        one, scorer = aligned(utterance), scorer_without(fold_of(utterance.speaker))
        if not one.spans:
            return one.recognition, one.features
        return with_pronunciation(one.recognition, one.spans.__getitem__, scorer), one.features

    return cached(f"recognised/{utterance.key}", tuple[Recognition, Features], predict)
