"""A Japanese word with the ways in which it may be said."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import NamedTuple

from speakscore.languages.ja.kana import KANA, KANJI, hiragana, morae
from speakscore.languages.ja.morphemes import Morpheme

MAX_READINGS = 10
NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
# A run of one script, or a sign that is read aloud.
PIECE = re.compile(f"{NUMBER}|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[{KANJI}{KANA}ゝゞヽヾ]+|[^\\W_]|[%&+=]")
NAME, NUMERAL = "固有名詞", "数詞"  # UniDic's subclasses


class Pronunciation(NamedTuple):
    kana: str  # hiragana, as it is spelt: は and がっこう
    sound: str  # katakana, as it is said, with one spelling for each mora: ワ and ガッコー


@dataclass(frozen=True)
class ReadableWord:
    text: str  # as written, with its punctuation and without furigana
    pronunciations: tuple[Pronunciation, ...]  # the usual one first
    guessed: bool = False  # no dictionary has it, so its sounds cannot be judged


def said(kana: str, sound: str = "") -> Pronunciation:
    """The pronunciation of some kana, which by default sound as they are spelt."""
    return Pronunciation(hiragana(kana), "".join(morae(sound or kana)))


def listed(morpheme: Morpheme) -> Pronunciation:
    """The pronunciation that the dictionary gives."""
    return said(morpheme.kana or morpheme.pronunciation, morpheme.pronunciation)


def distinct(pronunciations: Iterable[Pronunciation]) -> tuple[Pronunciation, ...]:
    by_sound: dict[str, Pronunciation] = {}
    for pronunciation in pronunciations:
        by_sound.setdefault(pronunciation.sound, pronunciation)
    return tuple(p for p in by_sound.values() if p.sound)[:MAX_READINGS]


def joined(parts: Sequence[Sequence[Pronunciation]]) -> list[Pronunciation]:
    """The first few ways of saying the parts one after another."""
    return [
        said("".join(part.kana for part in choice), "".join(part.sound for part in choice))
        for choice in islice(product(*filter(None, parts)), MAX_READINGS)
    ]
