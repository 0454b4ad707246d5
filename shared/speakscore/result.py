"""The one result shape of the API, the callbacks and `--json`."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from operator import not_
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SerializerFunctionWrapHandler, model_serializer


class ModelName(BaseModel):
    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    name: str
    version: str
    # `construct` is taken by a method of BaseModel.
    rates: str = Field(alias="construct", description="What the model rates, such as `delivery`.")


class Score(BaseModel):
    value: float
    low: float = Field(description="With `high`, a 90% interval for the raters' score.")
    high: float
    scale: tuple[float, float]


class Reason(BaseModel):
    kind: Literal["no_attempt", "technical", "no_model"]
    code: str
    detail: str


def _if_given(description: str) -> Any:
    """Describe an optional field that is left out where it does not apply."""
    return Field(description=description, exclude_if=lambda value: value is None)


def _if_true(description: str) -> Any:
    """Describe a boolean field that is left out where it is false."""
    return Field(description=description, exclude_if=not_)


class Flag(BaseModel):
    code: str
    detail: str
    start_s: Annotated[float | None, _if_given("With `end_s`, the part that the flag is about.")] = None
    end_s: Annotated[float | None, _if_given("See `start_s`.")] = None
    other_id: Annotated[str | None, _if_given("The matching answer. It may have been erased since.")] = None
    other_start_s: Annotated[float | None, _if_given("With `other_end_s`, the part to compare with.")] = None
    other_end_s: Annotated[float | None, _if_given("In the answer `other_id`, or else in this one.")] = None
    listed_text: Annotated[str | None, _if_given("The id of the listed text that it matches.")] = None


@dataclass(frozen=True, slots=True)  # a model would take ten times the memory, and an answer has thousands
class ScoredPhone:
    """One sound of a word."""

    phone: Annotated[str, Field(description="The sound that was expected, in ARPAbet.")]
    ipa: str
    start_s: float
    end_s: float
    score: Annotated[float, Field(description="From 0 to 10.")]
    heard: Annotated[str | None, Field(description="Another sound, if one was clearly said instead.")] = None
    heard_ipa: Annotated[str | None, _if_given("`heard` in IPA.")] = None
    wrong: Annotated[bool, _if_true("The score is low enough to count as an error.")] = False
    missing: Annotated[bool, _if_true("The sound was clearly not said at all.")] = False


class WordStress(BaseModel):
    """The syllable with the main stress, counting the vowels among the word's phones from 0."""

    expected: int
    heard: int

    @property
    def is_wrong(self) -> bool:
        return self.heard != self.expected


class PronouncedWord(BaseModel):
    """A word that has `phones` and `stress` if the model scores sounds, and otherwise neither."""

    text: str
    stress: WordStress | None = Field(default=None, description="Null for a word of one syllable.")
    phones: list[ScoredPhone] | None = Field(default=None, description="Empty for an omitted word.")

    # It has no return type, which would replace the fields in the OpenAPI document.
    @model_serializer(mode="wrap")
    def _without_unscored_sounds(self, serialise: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        fields = serialise(self)
        if self.phones is None:
            fields.pop("phones", None)
            fields.pop("stress", None)
        return fields


class SpokenWord(PronouncedWord):
    kana: Annotated[str | None, _if_given("A Japanese word's usual reading, in hiragana.")] = None
    start_s: float
    end_s: float
    score: float | None = None
    uncertain: Annotated[bool, _if_true("The speaker may have meant another word.")] = False


class Transcript(BaseModel):
    text: str
    words: list[SpokenWord]


class ReadWord(PronouncedWord):
    kana: Annotated[str | None, _if_given("The reading that a Japanese word was judged by, in hiragana.")] = (
        None
    )
    miscue: Literal["omitted", "substituted"] | None = None
    score: float | None = None
    heard: str | None = Field(default=None, description="What was said in place of a substituted word.")


class Insertion(BaseModel):
    text: str
    before: int = Field(description="Index of the word of the text that it came before.")


class Reading(BaseModel):
    completeness: float
    words: list[ReadWord]
    insertions: list[Insertion] = []


class AudioFacts(BaseModel):
    duration_s: float


class Factor(BaseModel):
    """One thing that moved a trait's score."""

    label: str
    points: float = Field(description="What it added to the score, or took off it.")
    value: float | None = Field(default=None, description="The measure behind it, if it has one.")
    unit: str | None = None
    usual: tuple[float, float] | None = Field(default=None, description="The measure's usual range.")
    words: list[int] = Field(default=[], description="Indices of the transcript's words concerned.")
    times: list[tuple[float, float]] = Field(default=[], description="The parts concerned, in seconds.")


class TraitExplanation(BaseModel):
    """The baseline and the factors' points add up to the score, within rounding and the ends of the scale."""

    baseline: float = Field(description="The score of an answer that is average in every measure.")
    factors: list[Factor] = Field(description="The largest first.")


class Explanation(BaseModel):
    raised: list[str] = []
    lowered: list[str] = []
    weakest_words: list[str] = []
    traits: dict[str, TraitExplanation] = {}


CefrLevel = Literal["A1", "A2", "B1", "B2+"]


class Cefr(BaseModel):
    """The indicative CEFR level of `proficiency`, and the levels at the ends of its interval."""

    level: CefrLevel
    low: CefrLevel
    high: CefrLevel


class GrammarNote(BaseModel):
    first_word: int = Field(description="Index into the transcript's words.")
    last_word: int
    kind: str = Field(description="The kind of error, such as `verb agreement`.")


class SoundNote(BaseModel):
    """A sound that the speaker gets wrong more often than chance would explain."""

    phone: str = Field(description="In ARPAbet.")
    ipa: str
    heard: str | None = Field(default=None, description="What was said instead, at least half of the time.")
    heard_ipa: Annotated[str | None, _if_given("`heard` in IPA.")] = None
    missing: Annotated[bool, _if_true("It was not said at all, at least half of the time.")] = False
    words: list[str] = Field(description="Some of the words that it was wrong in, the worst first.")
    count: int = Field(description="How many times it was wrong.")
    share: float = Field(description="That count as a share of the times that the sound was expected.")


class Feedback(BaseModel):
    grammar: list[GrammarNote] = []
    sounds: Annotated[list[SoundNote] | None, _if_given("Recurring errors, the most useful first.")] = None


class Assessment(BaseModel):
    """The part of a result that the scoring stage decides."""

    status: Literal["queued", "processing", "scored", "unscorable", "failed"]
    model: ModelName | None = None
    language: str
    scores: dict[str, Score] | None = None
    cefr: Cefr | None = None
    reason: Reason | None = None
    needs_review: bool = False
    flags: list[Flag] = []
    transcript: Transcript | None = None
    reading: Reading | None = None
    choice: int | None = Field(
        default=None, description="Index of the option that was read, if there were options."
    )
    filling: int | None = Field(
        default=None, description="Index of a blank's accepted answer, if the sounds had it."
    )
    measures: dict[str, float] = {}
    explanation: Explanation | None = None
    feedback: Feedback | None = None
    audio: AudioFacts | None = None


Kind = Literal["reading", "multiple_choice", "blank_filling", "sentence_generation", "open_answer"]


class Vocabulary(BaseModel):
    words: int
    distinct_words: int
    rare_word_share: float | None = None


class ItemOutcome(BaseModel):
    """The outcome of an answer to an item. A field that does not apply to the item's kind is null."""

    id: str
    version: int
    kind: Kind
    trait: str = Field(description="What the category is cut from; `correct` for right-or-wrong kinds.")
    value: float | None = Field(None, description="The trait's value.")
    category: int | None = Field(None, description="From 0. Null where the answer tells nothing of ability.")
    categories: int
    credit: float | None = Field(None, description="The value as a share of its scale, 0 to 1.")
    correct: bool | None = None
    option: str | None = Field(None, description="The option that was read.")
    accepted: str | None = Field(None, description="The accepted answer that was said.")
    completeness: float | None = None
    miscues: int | None = Field(None, description="Words omitted, substituted or inserted.")
    words_used: list[str] | None = Field(None, description="Of the required words or keywords.")
    words_missing: list[str] | None = None
    coverage: float | None = Field(None, description="The share of those words that was used.")
    closeness: float | None = Field(None, description="Similarity in meaning to the nearest sample answer.")
    relevance: float | None = Field(None, description="Similarity in meaning to the prompt.")
    vocabulary: Vocabulary | None = None


class Settlement(BaseModel):
    """What a final rating replaced."""

    raters: dict[str, str] = Field(description="For each settled trait, whose rating stands in `scores`.")
    machine_scores: dict[str, Score] | None = None
    machine_reason: Reason | None = None


class Result(Assessment):
    id: str
    revision: int = 1
    item_id: str | None = None
    speaker: str | None = None
    group: str | None = None
    item: ItemOutcome | None = None
    settled: Settlement | None = None
    rescoring: bool = Field(default=False, description="A later revision is on its way.")
    created_at: datetime
    updated_at: datetime
    metadata: dict[str, Any] = Field(default_factory=dict)


def _stored_words(stored: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for source in filter(None, map(stored.get, ("transcript", "reading"))):
        yield from source["words"]


def phone_count(stored: dict[str, Any]) -> int:
    """The number of phones in a result as JSON. They are most of its size."""
    return sum(len(word.get("phones", ())) for word in _stored_words(stored))


def drop_phones(stored: dict[str, Any]) -> None:
    """Take `phones` and `stress` off the words of a result as JSON."""
    for word in _stored_words(stored):
        word.pop("phones", None)
        word.pop("stress", None)
