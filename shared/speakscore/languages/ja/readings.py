"""How the words of a Japanese text may be said."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

from speakscore.languages.ja import LANGUAGE, latin, numbers
from speakscore.languages.ja.furigana import Furigana, separate
from speakscore.languages.ja.kana import KANA, hiragana, katakana, morae
from speakscore.languages.ja.morphemes import Morpheme, analyse, entries
from speakscore.languages.ja.neighbours import with_compound, with_counter, with_signs
from speakscore.languages.ja.words import (
    NAME,
    NUMBER,
    NUMERAL,
    PIECE,
    Pronunciation,
    ReadableWord,
    distinct,
    joined,
    listed,
    said,
)

_MIN_LIKENESS = 0.45  # furigana less like any reading than this are unusual, and go to all the kanji before
_SYMBOLS = {"%": "パーセント", "&": "アンド", "+": "プラス", "=": "イコール"}
_PARTICLE_SOUNDS = str.maketrans("ハヘ", "ワエ")
# Where UniDic's first choice is not the everyday reading.
_EVERYDAY = {"私": "ワタシ", "日本": "ニホン", "明日": "アシタ"}


def _spelt(kana: str) -> list[Pronunciation]:
    """Kana said as they are spelt. The verb いう is mostly ユー."""
    return [said(kana), said(kana, katakana(kana).replace("イウ", "ユー"))]


def _kana_readings(written: str, tagged: Morpheme | None, trusted: bool) -> list[Pronunciation]:
    """Kana are said as spelt, but for particles. MeCab often misses those in a text without kanji."""
    spelt = katakana(re.sub("(.)[ゝゞヽヾ]", r"\1\1", written))
    readings = [said(spelt, tagged.pronunciation)] if tagged else []
    if written == "を":
        return [said(spelt), said(spelt, "ウォ")]
    if tagged and trusted and written in ("は", "へ"):
        return readings
    readings += _spelt(spelt)
    if not trusted and written[0] in "はへ":
        readings.append(said(spelt, spelt[0].translate(_PARTICLE_SOUNDS) + spelt[1:]))
    if not trusted and written[-1] in "はへ":
        readings.append(said(spelt, spelt[:-1] + spelt[-1].translate(_PARTICLE_SOUNDS)))
    return readings


def _kanji_readings(written: str, tagged: Morpheme | None) -> list[Pronunciation]:
    """The reading in context and the dictionary's others, but those of names only for a name."""
    is_name = tagged is None or tagged.subclass == NAME
    known = [entry for entry in entries(written) if is_name or entry.subclass != NAME]
    readings = [said(_EVERYDAY[written])] if written in _EVERYDAY else []
    readings += map(listed, [tagged, *known] if tagged else known)
    if len(written) == 2 and (numeral := [e for e in entries(written[0]) if e.subclass == NUMERAL]):
        # 一日 is ついたち to the dictionary, and いちにち as a number with its counter.
        counters = [listed(e) for e in entries(written[1]) if e.subclass != NAME]
        readings += joined([[listed(numeral[0])], counters[:4]]) if written[1] in "日月年" else []
    return readings


def _piece_readings(piece: str, tagged: Morpheme | None, trusted: bool) -> tuple[list[Pronunciation], bool]:
    """The readings of a run of one script, and whether they are a guess."""
    if piece in _SYMBOLS:
        return [said(_SYMBOLS[piece])], False
    if piece[0].isdecimal():
        return list(map(said, numbers.number_kana(piece))), False
    if piece.isascii():
        known = latin.listed_kana(piece)
        romaji = [latin.romaji_kana(piece)] if len(piece) > 3 or not known else []
        return [said(kana) for kana in (*known, *romaji)], not known
    if re.fullmatch(f"[{KANA}ゝゞヽヾ]+", piece) and piece not in "ヶヵ":
        return _kana_readings(piece, tagged, trusted), False
    if readings := _kanji_readings(piece, tagged):
        return readings, False
    if len(piece) == 1:
        return [said("アン")], True
    parts = [m.written for m in analyse(piece)]
    return joined([_piece_readings(p, None, False)[0] for p in (parts if len(parts) > 1 else piece)]), True


def _word(text: str, tagged: Sequence[Morpheme], trusted: bool) -> ReadableWord:
    in_context = {m.written: m for m in tagged if m.pronunciation}
    pieces = [
        ReadableWord(piece, distinct(readings), guessed)
        for piece in PIECE.findall(unicodedata.normalize("NFKC", text).replace("°C", "度"))
        for readings, guessed in [_piece_readings(piece, in_context.get(piece), trusted)]
    ]
    pieces = [piece for piece in pieces if piece.pronunciations]
    for index in range(len(pieces) - 1):
        if pieces[index].text[0].isdecimal():  # the dictionary has ２人 as one word
            pieces[index : index + 2] = with_counter(pieces[index], pieces[index + 1])
    readings = distinct(joined([piece.pronunciations for piece in pieces]))
    if not readings and (mark := text.strip()[:1]) in "ーっッ":
        return ReadableWord(text, (Pronunciation(hiragana(mark), "ッ"),), True)
    return ReadableWord(
        text, readings or (said("ア"),), not readings or any(piece.guessed for piece in pieces)
    )


def _morphemes_by_word(words: Sequence[str]) -> list[list[Morpheme]]:
    """Analyse the words in their context. A number is analysed as one in kanji, which a counter follows."""
    forms = [re.sub(NUMBER, "五", unicodedata.normalize("NFKC", word)) for word in words]
    text, ends = "".join(forms), list(accumulate(map(len, forms)))
    by_word, position = [list[Morpheme]() for _ in words], 0
    for morpheme in analyse(text):
        position = max(text.find(morpheme.written, position), position)
        by_word[min(bisect_right(ends, position), len(words) - 1)].append(morpheme)
        position += len(morpheme.written)
    return by_word


def readable(words: Sequence[str]) -> list[ReadableWord]:
    """The readings of words that are already split and have no furigana, such as a transcript's."""
    tagged = _morphemes_by_word(words)
    read = [
        _word(word, morphemes, trusted=not re.search("[ぁ-ゖ]\\W*\\Z", before) and bool(before))
        for word, morphemes, before in zip(words, tagged, ["", *words], strict=False)
    ]
    for index, morphemes in enumerate(tagged[:-1]):
        if words[index][-1].isdecimal() or (morphemes and morphemes[-1].subclass == NUMERAL):
            read[index : index + 2] = with_counter(read[index], read[index + 1])
        read[index : index + 2] = with_compound(read[index], read[index + 1])
    return [with_signs(word, before) for word, before in zip(read, ["", *words], strict=False)]


class _Placed(NamedTuple):
    start: int
    end: int
    kana: str


def _placed(furigana: Furigana, plain: str) -> _Placed:
    """Choose the characters whose readings are closest to the furigana, as 学校 in 毎日学校(がっこう)."""

    def likeness(start: int) -> float:
        readings = joined(
            [word.pronunciations[:3] for word in readable(LANGUAGE.split(plain[start : furigana.end]))]
        )
        likenesses = (Indel.normalized_similarity(morae(p.kana), morae(furigana.kana)) for p in readings)
        return max([*likenesses, _MIN_LIKENESS])

    start = max(furigana.starts, key=likeness) if len(furigana.starts) > 1 else furigana.starts[0]
    return _Placed(start, furigana.end, furigana.kana)


def _with_furigana(
    text: str, start: int, furigana: Sequence[_Placed], words: Sequence[ReadableWord]
) -> ReadableWord:
    """One word for those that furigana stand over. `start` is where its text begins in the whole text."""
    parts, end = list[Sequence[Pronunciation]](), 0
    for first, last, kana in furigana:
        parts += [w.pronunciations for w in readable(LANGUAGE.split(text[end : max(first - start, 0)]))]
        parts.append([said(kana)])
        end = last - start
    rest = "".join(PIECE.findall(text[end:]))
    parts.append(_word(rest, (), False).pronunciations if rest else ())
    given = [
        p for whole in joined(parts) for p in (whole, *_spelt(whole.kana)[1:] * whole.kana.endswith("いう"))
    ]
    # The dictionary knows that こんにちは ends in ワ.
    spellings = {pronunciation.kana for pronunciation in given}
    known = [p for p in joined([word.pronunciations for word in words]) if p.kana in spellings]
    return ReadableWord(text, distinct([*known, *given]) or words[0].pronunciations)


def _starts(words: Sequence[str], text: str) -> Iterator[int]:
    """Where each word begins in the text. A word lacks the spaces that stood within it."""
    position = 0
    for word in words:
        yield (position := text.index(word[0], position))
        for character in word:
            position = text.index(character, position) + 1


@lru_cache(256)
def read_text(text: str) -> tuple[ReadableWord, ...]:
    """Split a text into words, each with its readings. Furigana settle those of what they stand over."""
    plain, furigana = separate(text.replace("\0", " "))
    words = readable(LANGUAGE.split(plain))
    if not furigana or not words:
        return tuple(words)
    starts = [*_starts([word.text for word in words], plain), len(plain)]
    over: dict[int, list[_Placed]] = {}
    joined_to_previous = set[int]()
    for annotation in (_placed(given, plain) for given in furigana):
        first, last = (
            max(bisect_right(starts, place) - 1, 0) for place in (annotation.start, annotation.end - 1)
        )
        over.setdefault(first, []).append(annotation)
        joined_to_previous.update(range(first + 1, last + 1))
    edges = [index for index in range(len(words) + 1) if index not in joined_to_previous]
    read = []
    for first, end in pairwise(edges):
        annotations = [annotation for index in range(first, end) for annotation in over.get(index, [])]
        written = plain[starts[first] : starts[end]].rstrip()
        read.append(
            _with_furigana(written, starts[first], annotations, words[first:end])
            if annotations
            else words[first]
        )
    return tuple(read)
