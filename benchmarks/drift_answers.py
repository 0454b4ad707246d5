"""The corpus's answers as the `en` model scores them, for the drift study. Recognition is cached."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import numpy as np
from rich.console import Console
from rich.progress import track

from recipes import degrade
from recipes.corpus import sentences
from recipes.recognitions import extracted
from recipes.utterances import Utterance, joined_utterances, sentence_utterances
from speakscore.audio.decoding import decode
from speakscore.models.bundle import Bundle, shipped_bundles
from speakscore.monitoring.reference import Observation
from speakscore.scoring.stage import assess

FASTER = "Speech 20% faster"
CHANGES: dict[str, Callable[[np.ndarray, np.random.Generator], np.ndarray]] = {
    "Telephone band": lambda samples, _: degrade.telephone(samples),
    "Noise at 10 dB SNR": lambda samples, random: degrade.with_noise(samples, 10, random),
    FASTER: lambda samples, _: degrade.at_tempo(samples, 1.2),
}


@dataclass(frozen=True)
class Answer:
    speaker: str
    observation: Observation | None  # None where it was unscorable


@dataclass(frozen=True)
class ChangedUtterance(Utterance):
    change: str = ""

    @property
    def key(self) -> str:
        return f"{self.sentences[0].id}-{self.change.split()[0].lower()}"

    def changed(self, samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return decode(degrade.encoded(CHANGES[self.change](samples, random)))


@cache
def bundle() -> Bundle:
    return shipped_bundles()["en"]


def _answers(utterances: Sequence[Utterance], with_text: bool) -> list[Answer]:
    answers = []
    for utterance in track(utterances, "Scoring", console=Console(stderr=True), transient=True):
        result, observation = assess(*extracted(utterance, with_text), bundle()), None
        if result.scores and result.audio:
            scores = {trait: score.value for trait, score in result.scores.items()}
            observation = Observation(result.measures, scores, utterance.speaker, result.audio.duration_s)
        answers.append(Answer(utterance.speaker, observation))
    return answers


@cache
def clean(split: str, joined: bool) -> list[Answer]:
    """The unchanged answers of a split: sentences with their text, or joined answers without."""
    return _answers(joined_utterances(split) if joined else sentence_utterances(split), with_text=not joined)


def changed_utterances(split: str, change: str) -> list[ChangedUtterance]:
    """Five of each speaker's twenty sentences, evenly spaced, since the later ones are longer."""
    by_speaker = groupby(sentences(split), lambda sentence: sentence.speaker)
    return [
        ChangedUtterance((sentence,), change=change)
        for _, group in by_speaker
        for sentence in list(group)[::4]
    ]


def changed(split: str, change: str) -> list[Answer]:
    return _answers(changed_utterances(split, change), with_text=True)
