"""Questions with honest answers, real and model-written, and the ways to game them."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from recipes.nict_jle import Interview

_ASKS = re.compile(r"\?|\b(tell|describe|compare|explain)\b", re.IGNORECASE)
_ROLE_PLAY_STAGE = 3


@dataclass(frozen=True)
class Question:
    prompt: str
    keyword: str
    opening: str  # one sentence on the topic
    answer: str = ""


@dataclass(frozen=True)
class WrittenTexts:
    questions: list[Question]
    talks: list[str]  # on subjects that no question asks about
    frames: list[str]  # `{keyword}` stands for a word of the prompt
    non_answers: list[str]
    without_subject: list[str]  # prompts


@dataclass(frozen=True)
class Exchange:
    speaker: str
    level: int
    picture: str  # the picture or picture story that was shown, if any
    question: str
    answer: str

    @property
    def is_asked(self) -> bool:
        """Whether the interviewer put a whole question, and did not only react ("Really?", "Basketball?")."""
        return len(self.question.split()) >= 5 and bool(_ASKS.search(self.question))


def read_written(path: Path) -> WrittenTexts:
    parts = yaml.safe_load(path.read_text("utf-8"))
    return WrittenTexts(
        **parts | {"questions": [Question(*line.split(" | ")) for line in parts["questions"]]}
    )


def exchanges(interviews: Sequence[Interview], min_words: int) -> list[Exchange]:
    """The learners' answers, without the role plays, whose task is on a card that the corpus lacks."""
    return [
        Exchange(
            interview.speaker, interview.level, section.topic * (section.kind == "task"), question, answer
        )
        for interview in interviews
        for section in interview.sections
        if (section.stage, section.kind) != (_ROLE_PLAY_STAGE, "task")
        for question, answer in section.exchanges()
        if len(answer.split()) >= min_words
    ]


def first_sentence(text: str) -> str:
    """Six to twenty words, up to the first full stop among them."""
    words = text.split()[:20]
    end = next((index for index, word in enumerate(words) if index >= 5 and word[-1] in ".?!"), len(words))
    return " ".join(words[: end + 1]).rstrip(".,?!") + "."


def with_keyword(text: str, keyword: str, rng: random.Random) -> str:
    """The keyword dropped in one to three times."""
    words = text.split()
    for _ in range(rng.choice([1, 1, 2, 3])):
        words.insert(rng.randrange(1, len(words)), keyword)
    return " ".join(words)


def with_word_errors(text: str, rate: float, vocabulary: Sequence[str], rng: random.Random) -> str:
    """As a recogniser might write it: words replaced and lost, and one time in ten no punctuation."""
    words = []
    for word in text.split():
        chance = rng.random()
        if chance >= rate:
            words.append(word)
        elif chance < 0.7 * rate:
            words.append(rng.choice(vocabulary) + word[len(word.rstrip(".,?!")) :])
    return " ".join([word.rstrip(".,?!") for word in words] if rng.random() < 0.1 else words)


def running_words(answers: Sequence[Exchange]) -> list[str]:
    return [word.strip(".,?!") for exchange in answers for word in exchange.answer.lower().split()]
