"""Trains the phone scorer on train.csv: `python -m recipes.pronunciation.scorer`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from recipes import FEATURE_VERSION
from recipes.alignments import aligned, phone_targets, span_targets, word_targets
from recipes.cache import cached
from recipes.folds import FOLDS, fold_of
from recipes.utterances import Utterance, training_utterances
from speakscore.asr.acoustic.files import phone_scorer_file
from speakscore.asr.acoustic.phone_scorer import PhoneScorer, Ratings


@dataclass(frozen=True)
class Example:
    inputs: dict[str, np.ndarray]
    ratings: Ratings  # NaN where there is none


def examples_of(utterance: Utterance) -> Iterator[list[Example]]:
    """The training examples of each span: one aligned with the transcript, and one with the text."""
    one = aligned(utterance)
    if not one.spans:
        return
    words, phones = (
        list(map(iter, targets(utterance, one.recognition))) for targets in (word_targets, phone_targets)
    )
    for both, span_ratings in zip(one.spans, span_targets(utterance, one), strict=True):
        examples = []
        for span, word_ratings, phone_ratings in zip(both, words, phones, strict=True):
            ratings = Ratings(
                span_ratings,
                np.fromiter(word_ratings, float, len(span.words)),
                np.array(
                    [next(phone_ratings) if is_phone else np.nan for is_phone in span.segments.is_phone]
                ),
            )
            inputs = span.inputs
            halved = {name: inputs[name].astype(np.float16) for name in ("states", "decoder_states")}
            examples.append(Example(inputs | halved, ratings))
        yield examples


@cache
def _folds_and_spans() -> list[tuple[int, list[Example]]]:
    return [
        (fold_of(utterance.speaker), span)
        for utterance in training_utterances()
        for span in examples_of(utterance)
    ]


def _model(fold: int) -> bytes:
    def train() -> bytes:
        from recipes.pronunciation import scorer_network

        return scorer_network.train([span for span_fold, span in _folds_and_spans() if span_fold != fold])

    return cached(f"phone-scorers/{fold}", bytes, train)


@cache
def scorer_without(fold: int) -> PhoneScorer:
    return PhoneScorer(_model(fold))


if __name__ == "__main__":
    phone_scorer_file(FEATURE_VERSION).write_bytes(_model(FOLDS))
