"""The delivery model: from an answer's evidence to a score for each word and each span.

It has three levels. Ridge regressions read Whisper's states; a regression on those and on the ASR stage's
predictions scores each word; and a linear and a nonlinear model, averaged, score each span. Training calls
the same `*_inputs` functions.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from speakscore.records import Recognition
from speakscore.scoring.phones import word_ceilings
from speakscore.scoring.scorers import predictors
from speakscore.scoring.scorers.delivery.evidence import SPAN_EVIDENCE, Evidence, gather_evidence
from speakscore.scoring.scorers.predictors import Linear, Predictor

TRAITS = ("overall", "pronunciation", "fluency", "prosody")
WORD_SUMMARY = ("word_mean", "weak_word", "word_shortfall", "poor_word_share")
_FIRST_LEVEL_SCORES = tuple(f"{source}_{trait}" for source in ("network", "states") for trait in TRAITS)
# What each alignment, of the transcript or of the text, adds to a span's inputs.
ALIGNMENT_INPUTS = (*SPAN_EVIDENCE, *WORD_SUMMARY, *_FIRST_LEVEL_SCORES)


def encoder_rows(recognition: Recognition) -> np.ndarray:
    return np.array([span.encoder for span in recognition.spans], np.float32)


def encoder_context(recognition: Recognition) -> str:
    """The name of the ridge to use. A sentence's encoder states differ alone and within an answer."""
    return "alone" if len(recognition.spans) == 1 else "within"


def word_inputs(evidence: Evidence, state_scores: np.ndarray, encoder_scores: np.ndarray) -> np.ndarray:
    """Each word's features and those of its span, since raters judge a word by its context too."""
    around = np.hstack([encoder_scores, evidence.spans, evidence.predictions.spans])[evidence.span_of]
    return np.column_stack([evidence.words, state_scores, evidence.predictions.words, around])


def alignment_inputs(evidence: Evidence, word_scores: np.ndarray, state_scores: np.ndarray) -> np.ndarray:
    summaries = np.full((len(evidence.spans), len(WORD_SUMMARY)), np.nan)
    numbers, starts = np.unique(evidence.span_of, return_index=True)
    for number, scores in zip(numbers, np.split(word_scores, starts[1:]), strict=True):
        shortfall = np.sqrt(np.mean((10 - scores) ** 2))
        summaries[number] = scores.mean(), np.percentile(scores, 5), shortfall, np.mean(scores < 8)
    return np.hstack([evidence.spans, summaries, evidence.predictions.spans, state_scores])


@dataclass(frozen=True)
class Head:
    """The levels above the encoder's ridge, for answers with a text or for those without."""

    word_sound: Predictor  # a ridge on a word's states
    span_sound: Predictor  # a ridge on the mean states of a span's words
    word: Predictor
    linear: Predictor  # sign-constrained, so that it generalises to other speech
    nonlinear: Predictor

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        parts = (predictors.store(getattr(self, part.name), f"{prefix}.{part.name}") for part in fields(self))
        return {name: array for part in parts for name, array in part.items()}

    @classmethod
    def load(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> Self:
        names = [part.name for part in fields(cls)]
        if f"{prefix}.forest.roots" in arrays:  # as bundles of feature version 1 store it
            names[-1] = "forest"
        return cls(*(predictors.load(arrays, f"{prefix}.{name}") for name in names))

    def word_scores(self, evidence: Evidence, encoder_scores: np.ndarray) -> np.ndarray:
        inputs = word_inputs(evidence, self.word_sound.predict(evidence.embeddings), encoder_scores)
        return np.clip(self.word.predict(inputs)[:, 0], 0, 10)

    def alignment_inputs(self, evidence: Evidence, word_scores: np.ndarray) -> np.ndarray:
        return alignment_inputs(evidence, word_scores, self.span_sound.predict(evidence.span_embeddings))

    def span_scores(self, inputs: np.ndarray) -> np.ndarray:
        return (self.linear.predict(inputs) + self.nonlinear.predict(inputs)) / 2


@dataclass(frozen=True)
class Prediction:
    """The delivery model's output for an answer, before calibration."""

    spans: np.ndarray  # a row for each span, in the order of TRAITS
    transcript_words: np.ndarray
    text_words: np.ndarray | None
    # The head that scored each span, with the spans' numbers and inputs.
    heads: list[tuple[Head, np.ndarray, np.ndarray]]
    distances: np.ndarray  # of each span's encoder statistics from those in training, in SDs


def distances(ridge: Predictor, states: np.ndarray) -> np.ndarray:
    assert isinstance(ridge, Linear)
    return np.sqrt(np.mean(((states - ridge.centre) / ridge.spread) ** 2, axis=1))


def predict(arrays: Mapping[str, np.ndarray], recognition: Recognition) -> Prediction:
    ridge, states = predictors.load(arrays, encoder_context(recognition)), encoder_rows(recognition)
    head = open_head = Head.load(arrays, "open")
    encoder_scores, transcript = ridge.predict(states), gather_evidence(recognition, of_text=False)
    transcript_words, text_words = head.word_scores(transcript, encoder_scores), None
    inputs = np.hstack([encoder_scores, head.alignment_inputs(transcript, transcript_words)])
    heads = [(head, np.arange(len(inputs)), inputs)]
    if recognition.text_alignment and recognition.text_alignment.words:
        head, text = Head.load(arrays, "text"), gather_evidence(recognition, of_text=True)
        text_words = head.word_scores(text, encoder_scores)
        with_text = np.unique(text.span_of)  # a span without a word of the text is judged as open speech
        others = np.setdiff1d(np.arange(len(inputs)), with_text)
        text_inputs = np.hstack([inputs, head.alignment_inputs(text, text_words)])[with_text]
        heads = [(open_head, others, inputs[others])] * bool(len(others)) + [(head, with_text, text_inputs)]
        text_words = np.minimum(text_words, word_ceilings(recognition.text_alignment.words))
    transcript_words = np.minimum(transcript_words, word_ceilings(recognition.words, recognised=True))
    spans = np.empty((len(states), len(TRAITS)))
    for head, numbers, inputs in heads:
        spans[numbers] = head.span_scores(inputs)
    return Prediction(spans, transcript_words, text_words, heads, distances(ridge, states))
