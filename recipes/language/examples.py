"""The corpus as answers with a level, and what the tagger's encoder makes of each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from random import Random

import numpy as np

from recipes.cache import cached
from recipes.corpus import DATA
from recipes.language.corruption import RecognitionErrors
from recipes.language.labels import labelled
from recipes.nict_jle import Interview, Section, read_learners, read_natives
from speakscore.features import lexis
from speakscore.features.language.analysis import LanguageAnalysis, analyse
from speakscore.features.language.encoder import converted
from speakscore.features.language.tagger import error_rate
from speakscore.features.language.tokens import MINUTE_TOKENS
from speakscore.features.language.wording import pooling_weights
from speakscore.records import Task, Word

CORPUS = DATA / "nict-jle"

_TALK_WORDS = (40, 130)  # the least and the most of a conversation that make one example
_ANSWER_WORDS = 4  # a shorter turn is a reply such as "Yes, I do", which a monologue lacks


def timed(words: Iterable[str]) -> list[Word]:
    """The corpus has no times, so the words are given a fluent speaker's pace."""
    word_s = 60 / MINUTE_TOKENS
    return [Word(word, index * word_s, (index + 1) * word_s) for index, word in enumerate(words)]


@cache
def _encoder_name() -> str:
    return converted().name


@dataclass(frozen=True)
class Encoded:
    error_rate: float
    mean_state: np.ndarray


@dataclass(frozen=True)
class Example:
    key: str
    speaker: str
    level: int
    topic: str  # of the task, or of the task that a conversation follows
    is_task: bool
    analysis: LanguageAnalysis

    @cached_property
    def encoded(self) -> Encoded:
        def encode() -> Encoded:
            analysis = LanguageAnalysis(self.analysis.tokens)  # so that the states are not kept
            mean_state = np.tensordot(pooling_weights(analysis.tokens), analysis.states, 1)
            return Encoded(error_rate(analysis.tokens, analysis.tags), mean_state)

        return cached(f"{_encoder_name()}/{self.key}", Encoded, encode)

    @cached_property
    def fixed_measures(self) -> dict[str, float]:
        """Those that no model of the level gives."""
        counts = {"error_rate": self.encoded.error_rate, "own_words": self.analysis.word_count}
        return lexis.rate(self.analysis).measures | counts


def _as_recognised(section: Section, errors: RecognitionErrors, rng: Random) -> list[str]:
    """A conversation's longer turns, with restarts and misrecognised words for the models to overlook."""
    turns = [turn for turn in section.turns if turn.learner and len(turn.words) >= _ANSWER_WORDS]
    tokens = [token for turn in turns for token in labelled(turn, rng.random() < 0.15)][: _TALK_WORDS[1]]
    words = [word for word, _ in errors.add(tokens, rng.choice([0.0, 0.04, 0.1]), rng)]
    return words if len(words) >= _TALK_WORDS[0] else []


def _examples(interview: Interview, errors: RecognitionErrors | None) -> Iterator[Example]:
    for number, section in enumerate(interview.sections):
        key, is_task = f"{interview.speaker}-{number}", section.kind == "task"
        words = section.words if is_task else _as_recognised(section, errors, Random(key)) if errors else []
        if analysis := analyse(timed(words), Task()):
            topic = section.topic.partition("_")[0]  # a role play comes in three difficulties
            yield Example(key, interview.speaker, interview.level, topic, is_task, analysis)


def read_examples(split: str, conversations: bool = False) -> list[Example]:
    """Every task that is long enough to be rated. The conversations add other topics to learn from."""
    errors = RecognitionErrors() if conversations else None
    interviews = [*read_learners(CORPUS / split), *read_natives(CORPUS / split)]
    return [example for interview in interviews for example in _examples(interview, errors)]
