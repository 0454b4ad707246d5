"""Trains the listener on train.csv: `python -m training.listener`."""

from dataclasses import replace
from functools import cache

import numpy as np

from speakscore.asr.listener import WEIGHTS, Listener, Passage, passages, shipped_listener
from training.alignments import aligned, span_targets, word_targets
from training.cache import cached
from training.phones import FOLDS, fold_of
from training.takes import Take, training_takes

Example = tuple[Passage, np.ndarray, np.ndarray]  # with the marks of the span and of its words


def _examples(take: Take) -> list[tuple[Example, ...]]:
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
    return [(fold_of(take.speaker), _examples(take)) for take in training_takes() if aligned(take)[0].words]


def _model(fold: int) -> bytes:
    """Learnt without that fold's speakers."""

    def learn() -> bytes:
        from training.listener_network import train

        return train([span for own, spans in _folds_and_spans() if own != fold for span in spans])

    return cached(f"listeners/{fold}", bytes, learn)


@cache
def _listener(fold: int | None) -> Listener:
    return shipped_listener() if fold is None else Listener(_model(fold))


def listener_without(speaker: str) -> Listener:
    return _listener(fold_of(speaker))


if __name__ == "__main__":
    WEIGHTS.write_bytes(_model(FOLDS))
