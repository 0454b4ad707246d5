"""English words by CEFR level and word class, from the CEFR-J and Octanove vocabulary profiles."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from speakscore.languages.en import LANGUAGE

WORD_LIST = Path(__file__).with_name("cefrj") / "words.json"


class ListedWord(NamedTuple):
    level: int  # 1 is A1 and 6 is C2; the lowest of the words that share the stem
    classes: str  # the initials of adjective, noun and verb, for each that the stem can be


@cache
def _entries() -> dict[str, ListedWord]:
    return msgspec.json.decode(WORD_LIST.read_bytes(), type=dict[str, ListedWord])


def look_up(spoken_word: str) -> ListedWord | None:
    return _entries().get(LANGUAGE.stem(spoken_word))
