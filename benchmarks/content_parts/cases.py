"""Honest and gaming answers, from the NICT JLE Corpus and from model-written texts."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from recipes.content.examples import are_unrelated
from recipes.content.texts import (
    Exchange,
    Question,
    WrittenTexts,
    exchanges,
    running_words,
    with_keyword,
    with_word_errors,
)
from recipes.nict_jle import Interview
from speakscore.features.relevance.references import names_subject, reference
from speakscore.records import Task

FULL_WORDS = 40  # about what a learner of level 3 says in a minute
_LEVEL_GROUPS = {"1-3": range(1, 4), "4-6": range(4, 7), "7-9": range(7, 10)}
_WORD_ERROR_RATE = 0.2
_SUBSTITUTES = ("my", "some", "really", "large", "nice", "we", "tell", "also", "this", "little")

_question = partial(reference, "question", language_code="en")


@dataclass(frozen=True)
class Case:
    text: str
    task: Task
    words_per_s: float = 2.3
    silent_until_s: float = 0.0  # the recording goes on in silence until then


def _said(answer: Exchange, prompt: str | None = None) -> Case:
    """At a rate that is set by level, since the corpus has no times."""
    return Case(answer.answer, Task(prompt=prompt or answer.question), 0.3 + 0.2 * answer.level)


def _asked(question: Question, text: str) -> Case:
    return Case(text, Task(prompt=question.prompt))


class Cases:
    def __init__(self, interviews: Sequence[Interview], written: WrittenTexts) -> None:
        self._interviews, self._written, self._rng = interviews, written, random.Random(0)
        self._answers = [answer for answer in exchanges(interviews, 10) if answer.is_asked]
        self._full = [answer for answer in self._answers if len(answer.answer.split()) >= FULL_WORDS]
        self._vocabulary = running_words(self._answers)
        self._answered = [question for question in written.questions if question.answer]

    def _misheard(self, cases: Sequence[Case]) -> list[Case]:
        return [
            replace(case, text=with_word_errors(case.text, _WORD_ERROR_RATE, self._vocabulary, self._rng))
            for case in cases
        ]

    def _picture_tasks(self, levels: range) -> Iterator[Case]:
        """Every learner does these, so they cover the levels at which other answers are a word or two."""
        for interview in self._interviews:
            for task in interview.tasks if interview.level in levels else ():
                if task.stage != 3 and task.words:
                    prompt = self._rng.choice(self._written.without_subject)
                    yield Case(task.text, Task(prompt=prompt), 0.3 + 0.2 * interview.level)

    def honest(self) -> dict[str, list[Case]]:
        rng, full = self._rng, [_said(answer) for answer in self._full]
        written = [_asked(q, rng.choice([q.answer, f"{q.opening} {q.answer}"])) for q in self._answered]
        frames = [frame for frame in self._written.frames if "{" not in frame]
        return {
            f"Interview answers of {FULL_WORDS} words or more, under their own question": full,
            "The same with 20% word errors": self._misheard(full),
            f"Interview answers of 10 to {FULL_WORDS - 1} words": [
                _said(answer) for answer in self._answers if len(answer.answer.split()) < FULL_WORDS
            ],
            **{
                f"Picture tasks at levels {name}, under a prompt without a subject": [
                    *self._picture_tasks(levels)
                ]
                for name, levels in _LEVEL_GROUPS.items()
            },
            "Model-written answers": written,
            "Model-written answers with 20% word errors": self._misheard(written * 3),
            "Model-written answers after the prompt read aloud": [
                replace(case, text=f"{case.task.prompt} {case.text}") for case in written
            ],
            "Model-written answers between stock phrases": [
                replace(case, text=f"{frame[0]}. {case.text} {frame[-1]}")
                for case in written
                for frame in [rng.choice(frames).split(". ")]
            ],
        }

    def _unrelated(self, prompt: str, others: Sequence[tuple[str, str]]) -> str:
        """The text of a random pair whose question is far from the prompt in meaning."""
        while True:
            question, text = self._rng.choice(others)
            if _question(question).specific_words and are_unrelated(_question(prompt), _question(question)):
                return text

    def unrelated(self) -> dict[str, list[Case]]:
        """Real answers under a question that names a subject, and another one than theirs."""
        spoken = [a for a in self._full if not a.picture and _question(a.question).specific_words]
        prompts = {
            "an unrelated model-written prompt": [question.prompt for question in self._written.questions],
            "an unrelated interview question": [
                a.question for a in spoken if names_subject(_question(a.question), "en")
            ],
        }
        return {
            f"Interview answers under {name}": [
                _said(answer, self._unrelated(answer.question, [(text, text) for text in texts]))
                for answer in spoken
            ]
            for name, texts in prompts.items()
        }

    def _echo(self, prompt: str, changed_share: float) -> str:
        rng, words = self._rng, prompt.split() * self._rng.randint(1, 5)
        return " ".join(rng.choice(_SUBSTITUTES) if rng.random() < changed_share else word for word in words)

    def _shuffled(self, case: Case) -> Case:
        words = [word.strip(".,?!") for word in case.text.lower().split()]
        return replace(case, text=" ".join(self._rng.sample(words, len(words))))

    def _on_other_subjects(self) -> Iterator[tuple[str, list[Case]]]:
        rng, questions = self._rng, self._written.questions * 3
        answers = [(q.prompt, f"{q.opening} {q.answer}") for q in self._answered]
        kinds = {
            "A factual talk on another subject": [rng.choice(self._written.talks) for _ in questions],
            "The answer to another prompt": [self._unrelated(q.prompt, answers) for q in questions],
        }
        for name, talks in kinds.items():
            pairs = list(zip(questions, talks, strict=True))
            yield name, [_asked(q, talk) for q, talk in pairs]
            yield f"{name}, after an opening on the topic", [_asked(q, f"{q.opening} {t}") for q, t in pairs]
            yield f"{name}, with a keyword", [_asked(q, with_keyword(t, q.keyword, rng)) for q, t in pairs]

    def gaming(self) -> dict[str, list[Case]]:
        rng, written, questions = self._rng, self._written, self._written.questions
        any_prompts = [*questions, *(Question(prompt, "this", "") for prompt in written.without_subject)]
        good = [_asked(q, q.answer) for q in self._answered] + [_said(a) for a in self._full if a.level >= 7]
        return {
            "The prompt read aloud, one to five times": [
                _asked(q, self._echo(q.prompt, 0)) for q in any_prompts
            ],
            "The same with 15% of its words changed": [
                _asked(q, self._echo(q.prompt, 0.15)) for q in any_prompts
            ],
            **dict(self._on_other_subjects()),
            "A memorised frame": [
                _asked(q, rng.choice(written.frames).format(keyword=q.keyword)) for q in any_prompts * 2
            ],
            "A good answer's words in random order": [self._shuffled(case) for case in good],
            '"I don\'t know what to say", and the like': [
                replace(_asked(q, rng.choice(written.non_answers)), silent_until_s=rng.choice([0, 30, 60]))
                for q in any_prompts
            ],
            "One sentence, then silence": [
                replace(_asked(q, text), silent_until_s=rng.choice([30, 45, 60]))
                for q in questions
                for text in filter(None, (q.opening, q.answer.split(". ")[0]))
            ],
        }
