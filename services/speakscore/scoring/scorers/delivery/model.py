"""The delivery model: from an answer's evidence to a score for each word and each span.

It has three levels. Ridge regressions read Whisper's states; boosted trees score each word; and a linear
model and a forest, averaged, score each span. Training calls the same `*_inputs` functions.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from speakscore.records import Recognition
from speakscore.scoring.scorers import predictors
from speakscore.scoring.scorers.delivery.evidence import SPAN_EVIDENCE, Evidence, gather
from speakscore.scoring.scorers.predictors import Linear, Predictor

TRAITS = ("overall", "pronunciation", "fluency", "prosody")
WORD_SUMMARY = ("word_mean", "weak_word", "word_shortfall", "poor_word_share")
_GUESSES = tuple(f"{source}_{trait}" for source in ("listener", "states") for trait in TRAITS)
ROW_INPUTS = (*SPAN_EVIDENCE, *WORD_SUMMARY, *_GUESSES)  # what one row of words adds to a span's inputs


def encoder_rows(recognition: Recognition) -> np.ndarray:
    return np.array([span.encoder for span in recognition.spans], np.float32)


def setting(recognition: Recognition) -> str:
    """The encoder's states for a sentence alone differ from those within an answer, so each has its ridge."""
    return "alone" if len(recognition.spans) == 1 else "within"


def word_inputs(evidence: Evidence, word_sound: np.ndarray, sound: np.ndarray) -> np.ndarray:
    """Raters judge a word by the speech around it too."""
    around = np.hstack([sound, evidence.spans, evidence.predictions.spans])[evidence.span_of]
    return np.column_stack([evidence.words, word_sound, evidence.predictions.words, around])


def row_inputs(evidence: Evidence, word_scores: np.ndarray, span_sound: np.ndarray) -> np.ndarray:
    summaries = np.full((len(evidence.spans), len(WORD_SUMMARY)), np.nan)
    numbers, starts = np.unique(evidence.span_of, return_index=True)
    for number, own in zip(numbers, np.split(word_scores, starts[1:]), strict=True):
        shortfall = np.sqrt(np.mean((10 - own) ** 2))
        summaries[number] = own.mean(), np.percentile(own, 5), shortfall, np.mean(own < 8)
    return np.hstack([evidence.spans, summaries, evidence.predictions.spans, span_sound])


@dataclass(frozen=True)
class Head:
    """The levels above the encoder's ridge, for answers with a text or for those without."""

    word_sound: Predictor  # from a word's states
    span_sound: Predictor  # from those of a span's words
    word: Predictor
    linear: Predictor  # no input may count against its direction, so that it carries over to other speech
    forest: Predictor

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        parts = (predictors.store(getattr(self, part.name), f"{prefix}.{part.name}") for part in fields(self))
        return {name: array for part in parts for name, array in part.items()}

    @classmethod
    def load(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> Self:
        return cls(*(predictors.load(arrays, f"{prefix}.{part.name}") for part in fields(cls)))

    def word_scores(self, evidence: Evidence, sound: np.ndarray) -> np.ndarray:
        inputs = word_inputs(evidence, self.word_sound.predict(evidence.embeddings), sound)
        return np.clip(self.word.predict(inputs)[:, 0], 0, 10)

    def row_inputs(self, evidence: Evidence, word_scores: np.ndarray) -> np.ndarray:
        return row_inputs(evidence, word_scores, self.span_sound.predict(evidence.span_embeddings))

    def span_scores(self, inputs: np.ndarray) -> np.ndarray:
        return (self.linear.predict(inputs) + self.forest.predict(inputs)) / 2


@dataclass(frozen=True)
class Prediction:
    """Before calibration."""

    spans: np.ndarray  # a row for each span, in the order of TRAITS
    said_words: np.ndarray
    text_words: np.ndarray | None
    effects: (
        np.ndarray
    )  # points that each of the sound and `ROW_INPUTS` adds to each span, by the linear model
    distances: np.ndarray  # of each span's encoder statistics from those in training, in SDs


def _effects(head: Head, inputs: np.ndarray) -> np.ndarray:
    assert isinstance(head.linear, Linear)
    each = (inputs - head.linear.centre) / head.linear.spread * head.linear.weights.mean(axis=1)
    sound, rows = np.hsplit(each, [len(TRAITS)])
    return np.column_stack([sound.sum(axis=1), rows.reshape(len(inputs), -1, len(ROW_INPUTS)).sum(axis=1)])


def distances(ridge: Predictor, states: np.ndarray) -> np.ndarray:
    assert isinstance(ridge, Linear)
    return np.sqrt(np.mean(((states - ridge.centre) / ridge.spread) ** 2, axis=1))


def predict(arrays: Mapping[str, np.ndarray], recognition: Recognition) -> Prediction:
    ridge, head, states = (
        predictors.load(arrays, setting(recognition)),
        Head.load(arrays, "open"),
        encoder_rows(recognition),
    )
    sound, said = ridge.predict(states), gather(recognition, of_text=False)
    said_words, text_words = head.word_scores(said, sound), None
    inputs = np.hstack([sound, head.row_inputs(said, said_words)])
    spans, effects = head.span_scores(inputs), _effects(head, inputs)
    if recognition.text_alignment and recognition.text_alignment.words:
        head, text = Head.load(arrays, "text"), gather(recognition, of_text=True)
        text_words = head.word_scores(text, sound)
        read = np.unique(text.span_of)  # a span without a word of the text is judged as open speech
        inputs = np.hstack([inputs, head.row_inputs(text, text_words)])[read]
        spans[read], effects[read] = head.span_scores(inputs), _effects(head, inputs)
    return Prediction(spans, said_words, text_words, effects, distances(ridge, states))
