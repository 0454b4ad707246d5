"""The answers that `en` learns from: each sentence alone and within a joined answer, clean and degraded."""

from dataclasses import dataclass

import numpy as np

from speakscore.records import Features, Recognition
from speakscore.scoring.delivery.evidence import Evidence, gather
from speakscore.scoring.reading import judge_reading, overlapping
from training.recognitions import extracted
from training.takes import Take, joined_takes, sentence_takes

_SHARE_OF_MEAN = 0.7  # the five raters' mean is less noisy than the released score, their median


@dataclass(frozen=True)
class Words:
    evidence: Evidence
    ratings: np.ndarray  # NaN for a word of the transcript where the text has none


@dataclass(frozen=True)
class Answer:
    take: Take
    recognition: Recognition
    features: Features
    completeness: float
    targets: np.ndarray  # a row for each span
    words: dict[str, Words]  # "open" is the transcript's, and "text" the text's

    @property
    def ratings(self) -> np.ndarray:
        return np.mean([sentence.ratings for sentence in self.take.sentences], axis=0)

    @property
    def is_joined(self) -> bool:
        return len(self.take.sentences) > 1


def _targets(take: Take, recognition: Recognition) -> np.ndarray:
    """A span takes the marks of the sentences that it overlaps."""
    marks = np.array(
        [_SHARE_OF_MEAN * s.rater_means + (1 - _SHARE_OF_MEAN) * s.ratings for s in take.sentences]
    )
    edges_s = take.hearing().starts_s if len(marks) > 1 else np.array([0, np.inf])
    overlaps = [np.diff(np.clip(edges_s, span.start_s, span.end_s)) + 1e-9 for span in recognition.spans]
    return np.array([np.average(marks, axis=0, weights=overlap) for overlap in overlaps])


def _answer(take: Take) -> Answer:
    recognition, features, task = extracted(take)
    read = np.array([rating for sentence in take.sentences for rating in sentence.word_ratings])
    said = [
        np.average([read[i] for i, _ in shared], weights=[s + 1e-6 for _, s in shared]) if shared else np.nan
        for shared in overlapping(recognition.words, recognition.fit.words)
    ]
    words = {
        "open": Words(gather(recognition, False), np.array(said)),
        "text": Words(gather(recognition, True), read),
    }
    completeness = judge_reading(recognition, task).completeness
    return Answer(take, recognition, features, completeness, _targets(take, recognition), words)


def training_answers() -> list[Answer]:
    takes = [
        take
        for degraded in (False, True)
        for take in sentence_takes("train", degraded) + joined_takes("train", degraded)
    ]
    return [_answer(take) for take in takes if extracted(take)[0].words]
