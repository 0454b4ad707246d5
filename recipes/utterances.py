"""Corpus sentences, alone or joined, as recorded or degraded."""

from dataclasses import dataclass

import numpy as np

from recipes import degrade
from recipes.corpus import Joined, joined_answers, sentences
from speakscore.records import SAMPLE_RATE_HZ


@dataclass(frozen=True)
class Utterance(Joined):
    """One sentence or several joined, as recorded or degraded at random."""

    degraded: bool = False

    @property
    def key(self) -> str:
        return f"{self.sentences[0].id}-{len(self.sentences)}{'-degraded' if self.degraded else ''}"

    def recording(self) -> tuple[np.ndarray, np.ndarray]:
        """The samples, and the times at which each sentence starts and the last one ends."""
        parts, rng = [s.samples() for s in self.sentences], np.random.default_rng(int(self.sentences[0].id))
        samples = degrade.at_random(np.concatenate(parts), rng) if self.degraded else np.concatenate(parts)
        return samples, np.cumsum([0, *map(len, parts)]) / SAMPLE_RATE_HZ


def sentence_utterances(split: str, degraded: bool = False) -> list[Utterance]:
    return [Utterance((sentence,), degraded) for sentence in sentences(split)]


def joined_utterances(split: str, degraded: bool = False) -> list[Utterance]:
    return [Utterance(answer.sentences, degraded) for answer in joined_answers(split)]


def training_utterances() -> list[Utterance]:
    """Each sentence alone and within a joined answer, clean and degraded."""
    return [
        utterance
        for degraded in (False, True)
        for utterance in sentence_utterances("train", degraded) + joined_utterances("train", degraded)
    ]
