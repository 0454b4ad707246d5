"""What a candidate may see of an item. Fields are copied one by one, so a new one stays hidden."""

import hashlib

from pydantic import BaseModel, Field

from speakscore.result import Kind
from speakscore.sittings.progress import Turn


class Question(BaseModel):
    turn: int = Field(description="Send it with the answer.")
    kind: Kind
    language: str
    prompt: str | None
    audio: str | None
    picture: str | None
    picture_description: str | None
    text: str | None
    options: list[str]
    required_words: list[str]
    preparation_s: int = Field(description="What is left of it, if the question was shown before.")
    answer_s: int


def question(turn: Turn, sitting_id: str, used_s: int = 0) -> Question:
    """`used_s` is taken off the preparation time."""
    item = turn.item
    return Question(
        turn=turn.number,
        kind=item.kind,
        language=item.language,
        prompt=item.prompt,
        audio=item.audio,
        picture=item.picture,
        picture_description=item.picture_description,
        text=item.text,
        # An order that a reload keeps, and that tells nothing of where the author put the right one.
        options=sorted(
            item.options, key=lambda option: hashlib.sha256(f"{sitting_id}{option}".encode()).digest()
        ),
        required_words=list(item.required_words),
        preparation_s=max(0, item.preparation_s - used_s),
        answer_s=item.answer_s,
    )
