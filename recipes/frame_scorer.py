"""Trains the frame scorer on train.csv: `python -m recipes.frame_scorer`."""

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
    inputs_by_span,
    shipped_frame_scorer,
)


def _examples(utterance: Utterance) -> list[tuple[Example, ...]]:
    """The training examples of each span: one aligned with the transcript, and one with the text."""
    recognition, spans = aligned(utterance)[0], []
    word_ratings = word_targets(utterance, recognition)
    for both, ratings in zip(
        inputs_by_span(recognition, utterance.encoding().windows),
        span_targets(utterance, recognition),
        strict=True,
    ):
        states = both[0].states.astype(np.float16)
        span_word_ratings, word_ratings = zip(
            *(np.split(m, [len(p.words)]) for m, p in zip(word_ratings, both, strict=True)), strict=True
        )
        spans.append(
            tuple(
                (replace(p, states=states), ratings, m) for p, m in zip(both, span_word_ratings, strict=True)
            )
        )
    return spans


@cache
def _folds_and_spans() -> list[tuple[int | None, list[tuple[Example, ...]]]]:
    return [
        (fold_of(utterance.speaker), _examples(utterance))
        for utterance in training_utterances()
        if aligned(utterance)[0].words
    ]


def _model(fold: int) -> bytes:
    """The ONNX model that is trained without this fold's speakers."""

    def learn() -> bytes:
        from recipes.frame_scorer_network import train

        return train([span for span_fold, spans in _folds_and_spans() if span_fold != fold for span in spans])

    return cached(f"frame-scorers/{fold}", bytes, learn)


@cache
def _frame_scorer(fold: int | None) -> FrameScorer:
    return shipped_frame_scorer(FEATURE_VERSION) if fold is None else FrameScorer(_model(fold))


def frame_scorer_without(speaker: str) -> FrameScorer:
    return _frame_scorer(fold_of(speaker))


if __name__ == "__main__":
    frame_scorer_file(FEATURE_VERSION).write_bytes(_model(FOLDS))
