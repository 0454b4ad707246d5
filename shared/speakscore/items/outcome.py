"""The part of a result that says how the answer did on its item."""

from typing import Literal

from pydantic import BaseModel, Field

Kind = Literal["reading", "multiple_choice", "blank_filling", "sentence_generation", "open_answer"]


class Vocabulary(BaseModel):
    words: int
    distinct_words: int
    rare_word_share: float | None = None


class ItemOutcome(BaseModel):
    """A field that does not apply to the item's kind is null."""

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
