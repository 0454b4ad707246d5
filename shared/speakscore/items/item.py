"""What an item holds, and what each kind must have."""

import re
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, StringConstraints, model_validator

from speakscore.records import Task
from speakscore.result import Kind

ID_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}$"
MEDIA_PATTERN = r"^[0-9a-f]{64}$"
BLANK = re.compile(r"_{2,}|＿{2,}")

Id = Annotated[str, StringConstraints(pattern=ID_PATTERN)]
MediaId = Annotated[str, StringConstraints(pattern=MEDIA_PATTERN)]
Phrase = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00]*$")
]
Sentence = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500, pattern=r"^[^\x00]*$")
]
Passage = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=5000, pattern=r"^[^\x00]*$")
]
Threshold = Annotated[FiniteFloat, Field(ge=-7, le=7)]

RIGHT_OR_WRONG = ("multiple_choice", "blank_filling")
DEFAULT_TRAIT, DEFAULT_CUTS = "overall", (4.0, 6.0, 8.0)
# What an item can be graded by beside its model's traits. Each runs from 0 to 1.
CONTENT_TRAITS: dict[Kind, tuple[str, ...]] = {
    "reading": ("completeness",),
    "multiple_choice": ("correct",),
    "blank_filling": ("correct",),
    "sentence_generation": ("coverage", "closeness"),
    "open_answer": ("coverage", "relevance", "closeness"),
}
_REQUIRED: dict[Kind, set[str]] = {
    "reading": {"text"},
    "multiple_choice": {"options", "correct"},
    "blank_filling": {"text", "accepted"},
    "sentence_generation": set(),
    "open_answer": set(),
}
_OPTIONAL: dict[Kind, set[str]] = {
    "reading": {"cuts"},
    "multiple_choice": {"text"},
    "blank_filling": set(),
    "sentence_generation": {"required_words", "samples", "topic", "cuts", "without_words"},
    "open_answer": {"keywords", "samples", "topic", "cuts", "rates"},
}
_KIND_SPECIFIC = set().union(*_REQUIRED.values(), *_OPTIONAL.values())
# Fields that decide what a category means: the kind that has each, its default, and the rule of release 0.2.
MARKING_DEFAULTS = {
    "rates": ("open_answer", "speaking", "delivery"),
    "without_words": ("sentence_generation", "lowest", "graded"),
}
_PARAMETERS = {"discrimination", "thresholds", "calibrated"}


class Item(BaseModel):
    """A test item. Its defaults are filled in when it is made, so a later default does not change it."""

    model_config = ConfigDict(extra="forbid")

    kind: Kind
    language: Phrase = "en"
    prompt: Passage | None = Field(None, description="The question, as shown.")
    audio: MediaId | None = Field(None, description="Played before the preparation time.")
    picture: MediaId | None = None
    picture_description: Sentence | None = Field(None, description="For screen readers.")
    text: Passage | None = Field(None, description="To be read, or a sentence with `___` for the blank.")
    options: tuple[Sentence, ...] = Field((), max_length=8)
    correct: Sentence | None = Field(None, description="The right option, written out.")
    accepted: tuple[Phrase, ...] = Field((), max_length=50, description="What may fill the blank.")
    required_words: tuple[Phrase, ...] = Field((), max_length=20)
    without_words: Literal["lowest", "graded"] | None = Field(
        None, description="A sentence without its required words. `lowest`, unless the item is calibrated."
    )
    keywords: tuple[Phrase, ...] = Field((), max_length=200)
    samples: tuple[Passage, ...] = Field((), max_length=20, description="Good answers.")
    topic: Passage | None = Field(None, description="Not shown. Relevance is measured against it.")
    model: Phrase | None = None
    trait: Phrase = Field(DEFAULT_TRAIT, description="`correct` for the right-or-wrong kinds.")
    rates: Literal["speaking", "delivery"] | None = Field(
        None, description="What `overall` rates in an open answer. `speaking`, unless the item is calibrated."
    )
    cuts: tuple[FiniteFloat, ...] = Field((), max_length=10, description="Where each higher category begins.")
    discrimination: FiniteFloat = Field(1.0, gt=0, le=10)
    thresholds: tuple[Threshold, ...] = Field((), max_length=10, description="One for each higher category.")
    calibrated: bool = Field(False, description="The parameters were estimated from real answers.")
    preparation_s: int = Field(15, ge=0, le=600)
    answer_s: int = Field(40, ge=1, le=540)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        self._check_fields()
        self._fill_categories()
        self._fill_marking()
        return self

    def _check_fields(self) -> None:
        present = {name for name in _KIND_SPECIFIC if getattr(self, name)}
        if missing := _REQUIRED[self.kind] - present:
            raise ValueError(f"an item of the kind {self.kind} needs {' and '.join(sorted(missing))}")
        if unused := present - _REQUIRED[self.kind] - _OPTIONAL[self.kind]:
            raise ValueError(f"an item of the kind {self.kind} has no use for {' or '.join(sorted(unused))}")
        if not (
            self.prompt or self.audio or self.picture or self.text or self.options or self.required_words
        ):
            raise ValueError("it shows the candidate nothing: give a prompt, audio or a picture")
        if self.kind == "sentence_generation" and not (self.required_words or self.samples):
            raise ValueError("an item of the kind sentence_generation needs required_words or samples")
        if self.kind == "blank_filling" and len(BLANK.findall(self.text or "")) != 1:
            raise ValueError("text must have exactly one blank, written ___")
        if len(self.options) == 1:
            raise ValueError("options must be two or more (in a table, put | between them)")
        if self.options and self.correct not in self.options:
            raise ValueError(f"correct is {self.correct!r}, but must be one of the options, written out")

    def _fill_categories(self) -> None:
        if self.kind in RIGHT_OR_WRONG:
            if "trait" in self.model_fields_set and self.trait != "correct":
                raise ValueError(f"an item of the kind {self.kind} is right or wrong, and takes no trait")
            self.trait = "correct"
        elif not self.cuts:
            if self.trait != DEFAULT_TRAIT:
                raise ValueError(f"the trait {self.trait!r} needs cuts")
            self.cuts = DEFAULT_CUTS
        sources = {
            "coverage": ("required_words or keywords", self.words),
            "closeness": ("samples", self.samples),
            "relevance": ("a prompt or a topic", self.topic or self.task.prompt),
        }
        if self.trait in CONTENT_TRAITS[self.kind] and not sources.get(self.trait, ("", True))[1]:
            raise ValueError(f"the trait {self.trait!r} needs {sources[self.trait][0]}")
        steps = self.categories - 1
        if self.calibrated and not (self.thresholds and "discrimination" in self.model_fields_set):
            raise ValueError("a calibrated item needs thresholds and a discrimination")
        if not self.thresholds:
            self.thresholds = tuple(step - (steps - 1) / 2 for step in range(steps))
        if len(self.thresholds) != steps:
            raise ValueError(
                f"{self.categories} categories need {steps} thresholds, not {len(self.thresholds)}"
            )
        for name in ("cuts", "thresholds"):
            if any(low >= high for low, high in pairwise(getattr(self, name))):
                raise ValueError(f"{name} must rise, unlike {list(getattr(self, name))}")

    def _fill_marking(self) -> None:
        """A calibrated item without such a field predates it, and so keeps the earlier rule."""
        for name, (kind, default, earlier) in MARKING_DEFAULTS.items():
            if self.kind == kind and getattr(self, name) is None:
                setattr(self, name, earlier if self.calibrated else default)
                self.model_fields_set.discard(name)

    @property
    def categories(self) -> int:
        return 2 if self.kind in RIGHT_OR_WRONG else len(self.cuts) + 1

    @property
    def words(self) -> tuple[str, ...]:
        return self.required_words or self.keywords

    @property
    def media(self) -> set[str]:
        return {media_id for media_id in (self.audio, self.picture) if media_id}

    @property
    def content(self) -> dict[str, Any]:
        """The fields other than IRT parameters. Versions with equal content are calibrated together."""
        return self.model_dump(include=set(Item.model_fields) - _PARAMETERS)

    @property
    def parameters(self) -> dict[str, Any]:
        return self.model_dump(include=_PARAMETERS)

    @property
    def task(self) -> Task:
        """The task for the pipeline. It omits which option is right, so recognition cannot favour it."""
        return Task(
            language=self.language,
            text=self.text if self.kind == "reading" else None,
            prompt=self.prompt if self.kind == "open_answer" else None,
            topic=self.topic,
            answer_s=self.answer_s,
            rates=self.rates or "delivery",
            keywords=self.words,
            choices=self.options,
            samples=self.samples,
            one_sentence=self.kind == "sentence_generation",
            brief=self.kind in RIGHT_OR_WRONG,
            fillings=self.accepted,
            around_blank=tuple(BLANK.split(self.text or "")) if self.accepted else (),
        )


class BankItem(Item):
    """One version of a stored item."""

    id: str
    version: int
