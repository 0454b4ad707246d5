"""Honest and off-topic answers, on which the topic network is trained."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from recipes.content.texts import (
    Exchange,
    WrittenTexts,
    first_sentence,
    running_words,
    with_keyword,
    with_word_errors,
)
from speakscore.features.relevance.references import TaskText, names_subject, reference
from speakscore.features.relevance.word_classes import SPECIFIC, word_class
from speakscore.languages import get_language
from speakscore.languages.phrases import spoken_words

FOLDS = 4
FULL_ANSWER_WORDS = 35
_UNRELATED_BELOW = 0.3  # cosine of two questions


@dataclass(frozen=True)
class Example:
    source: str  # "interview", "short", "picture" or "written"
    kind: str  # "honest", "other", "opening" or "keyword"
    fold: int
    reference: TaskText
    answer: str


def fold_of(exchange: Exchange) -> int:
    return int(exchange.speaker[-3:]) % FOLDS


def are_unrelated(first: TaskText, second: TaskText) -> bool:
    cosines = first.vector @ second.vector, first.subject_vector @ second.subject_vector
    return max(cosines) < _UNRELATED_BELOW and not first.subject_stems & second.subject_stems


class ExampleMaker:
    def __init__(self, answers: Sequence[Exchange], written: WrittenTexts) -> None:
        self._answers, self._written = answers, written
        self._rng, self._vocabulary = random.Random(0), running_words(answers)
        self._asked = [
            (answer, question)
            for answer in answers
            if answer.is_asked and not answer.picture
            if names_subject(question := reference("question", answer.question, "en"), "en")
        ]
        self._full = [pair for pair in self._asked if len(pair[0].answer.split()) >= FULL_ANSWER_WORDS]
        self._short = [pair for pair in self._asked if len(pair[0].answer.split()) < FULL_ANSWER_WORDS]

    def _heard(self, text: str) -> str:
        return with_word_errors(text, self._rng.choice([0, 0, 0.1, 0.2]), self._vocabulary, self._rng)

    def _specific_words(self, text: str) -> list[str]:
        words = dict.fromkeys(spoken_words(text, get_language("en")))
        return [word for word in words if word_class(word, "en") == SPECIFIC]

    def _unrelated_answer(self, question: TaskText, pairs: Sequence[tuple[Exchange, TaskText]]) -> str:
        while True:
            answer, its_question = self._rng.choice(pairs)
            if its_question.specific_words and are_unrelated(question, its_question):
                return answer.answer

    def _of_interviews(self) -> Iterator[Example]:
        for source, pairs in (("interview", self._full), ("short", self._short[:700])):
            for answer, question in pairs:
                fold = fold_of(answer)
                yield Example(source, "honest", fold, question, self._heard(answer.answer))
                if not (keywords := self._specific_words(answer.question)):
                    continue
                kind = self._rng.choice(["other", "other", "opening", "keyword"])
                other = self._unrelated_answer(question, pairs)
                if kind == "opening":
                    other = f"{first_sentence(answer.answer)} {self._unrelated_answer(question, self._full)}"
                elif kind == "keyword":
                    other = with_keyword(other, self._rng.choice(keywords), self._rng)
                yield Example(source, kind, fold, question, other)

    def _of_pictures(self) -> Iterator[Example]:
        """Another learner's answer to the same picture serves as the sample, or gives the keywords."""
        by_picture, rng = defaultdict(list), self._rng
        shown = [a for a in self._answers if a.picture and len(a.answer.split()) >= FULL_ANSWER_WORDS]
        for answer in shown:
            by_picture[answer.picture].append(answer)
        for answer in shown[:500]:
            sample = rng.choice(by_picture[answer.picture])
            keywords = self._specific_words(sample.answer)
            if sample is answer or len(keywords) < 3:
                continue
            keywords = rng.sample(keywords, rng.randint(3, min(12, len(keywords))))
            given = rng.choice([reference("sample", sample.answer, "en"), self._keywords(keywords)])
            said = answer.answer if rng.random() < 0.8 else first_sentence(answer.answer)
            yield Example("picture", "honest", fold_of(answer), given, self._heard(said))
            talk = rng.choice(
                [rng.choice(self._written.talks), *(rng.choice(self._asked)[0].answer for _ in "abc")]
            )
            kind, text = rng.choice([("other", talk), *self._gamed(talk, first_sentence(said), keywords[0])])
            yield Example("picture", kind, fold_of(answer), given, text)

    def _keywords(self, words: Sequence[str]) -> TaskText:
        return reference("keywords", ", ".join(words), "en")

    def _gamed(self, talk: str, opening: str, keyword: str) -> list[tuple[str, str]]:
        keyed = with_keyword(talk, keyword, self._rng)
        return [("other", talk), ("opening", f"{opening} {talk}"), ("keyword", keyed)]

    def _of_written(self) -> Iterator[Example]:
        questions, rng = self._written.questions, self._rng
        prompts = [reference("question", question.prompt, "en") for question in questions]
        for number, (question, prompt) in enumerate(zip(questions, prompts, strict=True)):
            fold = number % FOLDS
            if not names_subject(prompt, "en"):
                continue
            honest = [question.answer, f"{question.opening} {question.answer}"] if question.answer else []
            for text in [*honest, *(with_word_errors(t, 0.2, self._vocabulary, rng) for t in honest)]:
                yield Example("written", "honest", fold, prompt, text)
            yield Example("short", "honest", fold, prompt, question.opening)
            others = [q.answer for q, p in zip(questions, prompts, strict=True) if are_unrelated(prompt, p)]
            talks = [*rng.sample([text for text in others if text], 4), rng.choice(self._written.talks)]
            for talk in talks:
                for kind, text in self._gamed(talk, question.opening, question.keyword):
                    yield Example("written", kind, fold, prompt, text)
            yield Example("short", "other", fold, prompt, first_sentence(talks[0]))
            for _ in range(3):
                yield Example("written", "real", fold, prompt, self._unrelated_answer(prompt, self._full))

    def examples(self) -> list[Example]:
        return [*self._of_interviews(), *self._of_pictures(), *self._of_written()]
