"""The answers that `en` learns from."""

from dataclasses import dataclass

import numpy as np

from recipes.alignments import span_targets, word_targets
from recipes.recognitions import extracted
from recipes.utterances import Utterance, training_utterances
from speakscore.records import Features, Recognition
from speakscore.scoring.miscues import judge_reading
from speakscore.scoring.scorers.delivery.evidence import Evidence, gather


@dataclass(frozen=True)
class Words:
    evidence: Evidence
    ratings: np.ndarray  # NaN for a word of the transcript where the text has none


@dataclass(frozen=True)
class Answer:
    take: Utterance
    recognition: Recognition
    features: Features
    completeness: float
    targets: np.ndarray  # a row for each span
    words: dict[str, Words]  # "open" is the transcript's, and "text" the text's

    @property
    def ratings(self) -> np.ndarray:
        return self.take.ratings

    @property
    def is_joined(self) -> bool:
        return len(self.take.sentences) > 1


def _answer(take: Utterance) -> Answer:
    recognition, features, task = extracted(take)
    said, read = word_targets(take, recognition)
    words = {
        "open": Words(gather(recognition, False), said),
        "text": Words(gather(recognition, True), read),
    }
    completeness = judge_reading(recognition, task).completeness
    return Answer(take, recognition, features, completeness, span_targets(take, recognition), words)


def training_answers() -> list[Answer]:
    return [_answer(take) for take in training_utterances() if extracted(take)[0].words]
