"""Readings that a word has only beside another: counters, compounds, and signs around numbers."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace

from speakscore.languages.ja import numbers
from speakscore.languages.ja.kana import KANA, KANJI, katakana
from speakscore.languages.ja.morphemes import entries
from speakscore.languages.ja.words import (
    MAX_READINGS,
    NAME,
    PIECE,
    Pronunciation,
    ReadableWord,
    distinct,
    listed,
    said,
)

_SIGNS = {
    r"¥\d": ["エン"],
    r"\$\d": ["ドル"],
    r"\d[〜~]": ["カラ"],
    r"\d-": ["ノ"],
    r"\d:": ["ジ"],
    r":\d": ["プン", "フン"],
}


def _counter_first(number: str, counter: ReadableWord) -> tuple[Pronunciation, ...]:
    """A counter's readings with the one that follows this number first, as ぽん after いっ."""
    by_kana = {katakana(p.kana): p for p in counter.pronunciations}
    for kana in by_kana:
        if kana[0] in "ハヒフヘホ" and chr(ord(kana[0]) + 2) + kana[1:] in by_kana:
            voiced, doubled = (chr(ord(kana[0]) + step) + kana[1:] for step in (1, 2))
            after_n = voiced if voiced in by_kana and kana != "フン" else doubled
            usual = after_n if number.endswith(("サン", "セン", "ゼン", "マン", "ナン")) else kana
            usual = doubled if numbers.geminated(number, kana) else usual
            return distinct([by_kana[usual], *counter.pronunciations])
    return counter.pronunciations


def with_counter(number: ReadableWord, counter: ReadableWord) -> tuple[ReadableWord, ReadableWord]:
    """Add the sound changes between a number and the word after it."""
    usual, written = katakana(number.pronunciations[0].kana), "".join(PIECE.findall(counter.text))
    seconds = _counter_first(usual, counter)
    doubled = [
        said(form)
        for p in number.pronunciations
        for form in numbers.geminated(katakana(p.kana), seconds[0].sound)
    ]
    is_counter = len(written) == 1 and not re.match(f"[{KANA}]", written)
    firsts = [*doubled, *number.pronunciations] if is_counter else [*number.pronunciations, *doubled]
    digits = "".join(PIECE.findall(unicodedata.normalize("NFKC", number.text)))
    value = next((n for n in range(25) if digits in (str(n), numbers.cardinal(n))), None)
    if value is not None and (irregular := numbers.IRREGULAR.get((value, written))):
        firsts, seconds = [said(irregular[0]), *firsts], (said(irregular[1]), *seconds)
    return ReadableWord(number.text, distinct(firsts)), ReadableWord(
        counter.text, distinct(seconds), counter.guessed
    )


def _extended(word: ReadableWord, others: Iterable[Pronunciation]) -> ReadableWord:
    return replace(word, pronunciations=distinct([*word.pronunciations[: MAX_READINGS - 2], *others]))


def with_compound(first: ReadableWord, second: ReadableWord) -> tuple[ReadableWord, ReadableWord]:
    """Share out a reading that two words have only together, as 一昨 and 日 have おととい."""
    written = re.fullmatch(f"\\W*([{KANJI}]{{2,}})\\W*", first.text + second.text)
    for entry in entries(written[1]) if written else ():
        sound = listed(entry).sound
        is_known = any(
            a.sound + b.sound == sound for a in first.pronunciations for b in second.pronunciations
        )
        if (
            entry.subclass != NAME
            and not is_known
            and (parts := re.fullmatch("(.+)([^ーッンャュョ].*)", sound))
        ):
            first, second = _extended(first, [said(parts[1])]), _extended(second, [said(parts[2])])
    return first, second


def with_signs(word: ReadableWord, before: str) -> ReadableWord:
    """Let the signs around a number be said after it, as in ¥500, 3:30 and 10〜20."""
    if not re.search(r"\d", word.text):
        return word
    written = unicodedata.normalize("NFKC", before[-1:] + word.text)
    endings = [kana for pattern, forms in _SIGNS.items() if re.search(pattern, written) for kana in forms]
    usual = katakana(word.pronunciations[0].kana)
    return _extended(word, [said((numbers.geminated(usual, kana) or [usual])[0] + kana) for kana in endings])
