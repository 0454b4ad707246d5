"""The part of a result that the scoring stage decides."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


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


class Flag(BaseModel):
    code: str
    detail: str


class SpokenWord(BaseModel):
    text: str
    start_s: float
    end_s: float
    score: float | None = None


class Transcript(BaseModel):
    text: str
    words: list[SpokenWord]


class ReadWord(BaseModel):
    text: str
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


class Explanation(BaseModel):
    raised: list[str] = []
    lowered: list[str] = []
    weakest_words: list[str] = []


class Assessment(BaseModel):
    status: Literal["queued", "processing", "scored", "unscorable", "failed"]
    model: ModelName | None = None
    language: str
    scores: dict[str, Score] | None = None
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
    audio: AudioFacts | None = None
