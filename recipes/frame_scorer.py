"""Trains the listener on train.csv: `python -m recipes.frame_scorer`."""

from dataclasses import replace
from functools import cache

import numpy as np

from recipes import FEATURE_VERSION
from recipes.alignments import Example, aligned, span_targets, word_targets
from recipes.cache import cached
from recipes.phones import FOLDS, fold_of
from recipes.utterances import Utterance, training_utterances
from speakscore.asr.acoustic.files import frame_scorer_file
from speakscore.asr.acoustic.frame_scorer import (
    FrameScorer,
    passages,
    shipped_frame_scorer,
)


def _examples(take: Utterance) -> list[tuple[Example, ...]]:
    """Each span, aligned with its transcript and with its text."""
    recognition, spans = aligned(take)[0], []
    word_marks = word_targets(take, recognition)
    for both, marks in zip(
        passages(recognition, take.hearing().windows), span_targets(take, recognition), strict=True
    ):
        states = both[0].states.astype(np.float16)
        own, word_marks = zip(
            *(np.split(m, [len(p.words)]) for m, p in zip(word_marks, both, strict=True)), strict=True
        )
        spans.append(tuple((replace(p, states=states), marks, m) for p, m in zip(both, own, strict=True)))
    return spans


@cache
def _folds_and_spans() -> list[tuple[int | None, list[tuple[Example, ...]]]]:
    return [
        (fold_of(take.speaker), _examples(take)) for take in training_utterances() if aligned(take)[0].words
    ]


def _model(fold: int) -> bytes:
    """Learnt without that fold's speakers."""

    def learn() -> bytes:
        from recipes.frame_scorer_network import train

        return train([span for own, spans in _folds_and_spans() if own != fold for span in spans])

    return cached(f"listeners/{fold}", bytes, learn)


@cache
def _listener(fold: int | None) -> FrameScorer:
    return shipped_frame_scorer(FEATURE_VERSION) if fold is None else FrameScorer(_model(fold))


def frame_scorer_without(speaker: str) -> FrameScorer:
    return _listener(fold_of(speaker))


if __name__ == "__main__":
    frame_scorer_file(FEATURE_VERSION).write_bytes(_model(FOLDS))
