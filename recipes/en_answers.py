"""The answers that `en` learns from."""

from dataclasses import dataclass

import numpy as np

from recipes.alignments import aligned, span_targets, word_targets
from recipes.recognitions import extracted
from recipes.utterances import Utterance, training_utterances
from speakscore.records import Features, Recognition, Task
from speakscore.scoring.miscues import judge_reading
from speakscore.scoring.scorers.delivery.evidence import Evidence, gather_evidence


@dataclass(frozen=True)
class Words:
    evidence: Evidence
    ratings: np.ndarray  # NaN for a word of the transcript where the text has none


@dataclass(frozen=True)
class Answer:
    utterance: Utterance
    recognition: Recognition
    features: Features
    completeness: float
    targets: np.ndarray  # a row for each span
    words: dict[str, Words]  # "open" is the transcript's, and "text" the text's

    @property
    def ratings(self) -> np.ndarray:
        return self.utterance.ratings

    @property
    def is_child(self) -> bool:
        return self.utterance.sentences[0].age < 18

    @property
    def is_joined(self) -> bool:
        return len(self.utterance.sentences) > 1


def _answer(utterance: Utterance) -> Answer:
    recognition, features = extracted(utterance)
    transcript_ratings, text_ratings = word_targets(utterance, recognition)
    words = {
        "open": Words(gather_evidence(recognition, False), transcript_ratings),
        "text": Words(gather_evidence(recognition, True), text_ratings),
    }
    completeness = judge_reading(recognition, Task(text=utterance.text)).completeness
    return Answer(
        utterance, recognition, features, completeness, span_targets(utterance, aligned(utterance)), words
    )


def training_answers() -> list[Answer]:
    return [_answer(utterance) for utterance in training_utterances() if extracted(utterance)[0].words]
