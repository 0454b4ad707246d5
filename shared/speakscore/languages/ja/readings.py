"""How the words of a Japanese text may be said."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, islice, pairwise, product
from typing import NamedTuple

from rapidfuzz.distance import Indel

from speakscore.languages.ja import LANGUAGE, latin, numbers
from speakscore.languages.ja.furigana import Furigana, separate
from speakscore.languages.ja.kana import KANA, KANJI, hiragana, katakana, morae
from speakscore.languages.ja.morphemes import Morpheme, analyse, entries

_MAX_READINGS = 10
_MIN_LIKENESS = 0.45  # furigana less like any reading than this are unusual, and go to all the kanji before
_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_PIECE = re.compile(f"{_NUMBER}|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[{KANJI}{KANA}ゝゞヽヾ]+|[^\\W_]|[%&+=]")
_SYMBOLS = {"%": "パーセント", "&": "アンド", "+": "プラス", "=": "イコール"}
_SIGNS = {
    r"¥\d": ["エン"],
    r"\$\d": ["ドル"],
    r"\d[〜~]": ["カラ"],
    r"\d-": ["ノ"],
    r"\d:": ["ジ"],
    r":\d": ["プン", "フン"],
}
_PARTICLE_SOUNDS = str.maketrans("ハヘ", "ワエ")
_NAME, _NUMERAL = "固有名詞", "数詞"
# Where UniDic's first choice is not the everyday reading.
_EVERYDAY = {"私": "ワタシ", "日本": "ニホン", "明日": "アシタ"}


class Pronunciation(NamedTuple):
    kana: str  # hiragana, as it is spelt: は and がっこう
    sound: str  # katakana, as it is said, with one spelling for each mora: ワ and ガッコー


@dataclass(frozen=True)
class ReadableWord:
    text: str  # as written, with its punctuation and without furigana
    pronunciations: tuple[Pronunciation, ...]  # the usual one first
    guessed: bool = False  # no dictionary has it, so its sounds cannot be judged


def _said(kana: str, sound: str = "") -> Pronunciation:
    return Pronunciation(hiragana(kana), "".join(morae(sound or kana)))


def _of(morpheme: Morpheme) -> Pronunciation:
    return _said(morpheme.kana or morpheme.pronunciation, morpheme.pronunciation)


def _distinct(pronunciations: Iterable[Pronunciation]) -> tuple[Pronunciation, ...]:
    by_sound: dict[str, Pronunciation] = {}
    for pronunciation in pronunciations:
        by_sound.setdefault(pronunciation.sound, pronunciation)
    return tuple(p for p in by_sound.values() if p.sound)[:_MAX_READINGS]


def _joined(parts: Sequence[Sequence[Pronunciation]]) -> list[Pronunciation]:
    return [
        _said("".join(part.kana for part in choice), "".join(part.sound for part in choice))
        for choice in islice(product(*filter(None, parts)), _MAX_READINGS)
    ]


def _spelt(kana: str) -> list[Pronunciation]:
    """Kana said as they are spelt. The verb いう is mostly ユー."""
    return [_said(kana), _said(kana, katakana(kana).replace("イウ", "ユー"))]


def _kana_readings(written: str, tagged: Morpheme | None, trusted: bool) -> list[Pronunciation]:
    """Kana are said as spelt, but for particles. MeCab often misses those in a text without kanji."""
    spelt = katakana(re.sub("(.)[ゝゞヽヾ]", r"\1\1", written))
    readings = [_said(spelt, tagged.pronunciation)] if tagged else []
    if written == "を":
        return [_said(spelt), _said(spelt, "ウォ")]
    if tagged and trusted and written in ("は", "へ"):
        return readings
    readings += _spelt(spelt)
    if not trusted and written[0] in "はへ":
        readings.append(_said(spelt, spelt[0].translate(_PARTICLE_SOUNDS) + spelt[1:]))
    if not trusted and written[-1] in "はへ":
        readings.append(_said(spelt, spelt[:-1] + spelt[-1].translate(_PARTICLE_SOUNDS)))
    return readings


def _kanji_readings(written: str, tagged: Morpheme | None) -> list[Pronunciation]:
    """The reading in context and the dictionary's others, but those of names only for a name."""
    is_name = tagged is None or tagged.subclass == _NAME
    listed = [entry for entry in entries(written) if is_name or entry.subclass != _NAME]
    readings = [_said(_EVERYDAY[written])] if written in _EVERYDAY else []
    readings += map(_of, [tagged, *listed] if tagged else listed)
    if len(written) == 2 and (numeral := [e for e in entries(written[0]) if e.subclass == _NUMERAL]):
        # 一日 is ついたち to the dictionary, and いちにち as a number with its counter.
        counters = [_of(e) for e in entries(written[1]) if e.subclass != _NAME]
        readings += _joined([[_of(numeral[0])], counters[:4]]) if written[1] in "日月年" else []
    return readings


def _piece_readings(piece: str, tagged: Morpheme | None, trusted: bool) -> tuple[list[Pronunciation], bool]:
    """The readings of a run of one script, and whether they are a guess."""
    if piece in _SYMBOLS:
        return [_said(_SYMBOLS[piece])], False
    if piece[0].isdecimal():
        return list(map(_said, numbers.number_kana(piece))), False
    if piece.isascii():
        listed = latin.listed_kana(piece)
        return list(
            map(_said, [*listed, latin.romaji_kana(piece)] if len(piece) > 3 or not listed else listed)
        ), not listed
    if re.fullmatch(f"[{KANA}ゝゞヽヾ]+", piece) and piece not in "ヶヵ":
        return _kana_readings(piece, tagged, trusted), False
    if readings := _kanji_readings(piece, tagged):
        return readings, False
    if len(piece) == 1:
        return [_said("アン")], True
    parts = [m.written for m in analyse(piece)]
    return _joined([_piece_readings(p, None, False)[0] for p in (parts if len(parts) > 1 else piece)]), True


def _word(text: str, tagged: Sequence[Morpheme], trusted: bool) -> ReadableWord:
    in_context = {m.written: m for m in tagged if m.pronunciation}
    pieces = [
        ReadableWord(piece, _distinct(readings), guessed)
        for piece in _PIECE.findall(unicodedata.normalize("NFKC", text).replace("°C", "度"))
        for readings, guessed in [_piece_readings(piece, in_context.get(piece), trusted)]
    ]
    pieces = [piece for piece in pieces if piece.pronunciations]
    for index in range(len(pieces) - 1):
        if pieces[index].text[0].isdecimal():  # the dictionary has ２人 as one word
            pieces[index : index + 2] = _with_counter(pieces[index], pieces[index + 1])
    readings = _distinct(_joined([piece.pronunciations for piece in pieces]))
    if not readings and (mark := text.strip()[:1]) in "ーっッ":
        return ReadableWord(text, (Pronunciation(hiragana(mark), "ッ"),), True)
    return ReadableWord(
        text, readings or (_said("ア"),), not readings or any(piece.guessed for piece in pieces)
    )


def _counter_first(number: str, counter: ReadableWord) -> tuple[Pronunciation, ...]:
    """A counter's readings with the one that follows this number first, as ぽん after いっ."""
    by_kana = {katakana(p.kana): p for p in counter.pronunciations}
    for kana in by_kana:
        if kana[0] in "ハヒフヘホ" and chr(ord(kana[0]) + 2) + kana[1:] in by_kana:
            voiced, doubled = (chr(ord(kana[0]) + step) + kana[1:] for step in (1, 2))
            after_n = voiced if voiced in by_kana and kana != "フン" else doubled
            usual = after_n if number.endswith(("サン", "セン", "ゼン", "マン", "ナン")) else kana
            usual = doubled if numbers.geminated(number, kana) else usual
            return _distinct([by_kana[usual], *counter.pronunciations])
    return counter.pronunciations


def _with_counter(number: ReadableWord, counter: ReadableWord) -> tuple[ReadableWord, ReadableWord]:
    """Add the sound changes between a number and the word after it."""
    usual, written = katakana(number.pronunciations[0].kana), "".join(_PIECE.findall(counter.text))
    seconds = _counter_first(usual, counter)
    doubled = [
        _said(form)
        for p in number.pronunciations
        for form in numbers.geminated(katakana(p.kana), seconds[0].sound)
    ]
    is_counter = len(written) == 1 and not re.match(f"[{KANA}]", written)
    firsts = [*doubled, *number.pronunciations] if is_counter else [*number.pronunciations, *doubled]
    digits = "".join(_PIECE.findall(unicodedata.normalize("NFKC", number.text)))
    value = next((n for n in range(25) if digits in (str(n), numbers.cardinal(n))), None)
    if value is not None and (irregular := numbers.IRREGULAR.get((value, written))):
        firsts, seconds = [_said(irregular[0]), *firsts], (_said(irregular[1]), *seconds)
    return ReadableWord(number.text, _distinct(firsts)), ReadableWord(
        counter.text, _distinct(seconds), counter.guessed
    )


def _extended(word: ReadableWord, others: Iterable[Pronunciation]) -> ReadableWord:
    return replace(word, pronunciations=_distinct([*word.pronunciations[: _MAX_READINGS - 2], *others]))


def _with_compound(first: ReadableWord, second: ReadableWord) -> tuple[ReadableWord, ReadableWord]:
    """Share out a reading that two words have only together, as 一昨 and 日 have おととい."""
    written = re.fullmatch(f"\\W*([{KANJI}]{{2,}})\\W*", first.text + second.text)
    for entry in entries(written[1]) if written else ():
        sound = _of(entry).sound
        is_known = any(
            a.sound + b.sound == sound for a in first.pronunciations for b in second.pronunciations
        )
        if (
            entry.subclass != _NAME
            and not is_known
            and (parts := re.fullmatch("(.+)([^ーッンャュョ].*)", sound))
        ):
            first, second = _extended(first, [_said(parts[1])]), _extended(second, [_said(parts[2])])
    return first, second


def _with_signs(word: ReadableWord, before: str) -> ReadableWord:
    """Let the signs around a number be said after it, as in ¥500, 3:30 and 10〜20."""
    if not re.search(r"\d", word.text):
        return word
    written = unicodedata.normalize("NFKC", before[-1:] + word.text)
    endings = [kana for pattern, said in _SIGNS.items() if re.search(pattern, written) for kana in said]
    usual = katakana(word.pronunciations[0].kana)
    return _extended(word, [_said((numbers.geminated(usual, kana) or [usual])[0] + kana) for kana in endings])


def _morphemes_by_word(words: Sequence[str]) -> list[list[Morpheme]]:
    """Analyse the words in their context. A number is analysed as one in kanji, which a counter follows."""
    forms = [re.sub(_NUMBER, "五", unicodedata.normalize("NFKC", word)) for word in words]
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
        if words[index][-1].isdecimal() or (morphemes and morphemes[-1].subclass == _NUMERAL):
            read[index : index + 2] = _with_counter(read[index], read[index + 1])
        read[index : index + 2] = _with_compound(read[index], read[index + 1])
    return [_with_signs(word, before) for word, before in zip(read, ["", *words], strict=False)]


class _Placed(NamedTuple):
    start: int
    end: int
    kana: str


def _placed(furigana: Furigana, plain: str) -> _Placed:
    """Choose the characters whose readings are closest to the furigana, as 学校 in 毎日学校(がっこう)."""

    def likeness(start: int) -> float:
        readings = _joined(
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
        parts.append([_said(kana)])
        end = last - start
    rest = "".join(_PIECE.findall(text[end:]))
    parts.append(_word(rest, (), False).pronunciations if rest else ())
    given = [
        p
        for joined in _joined(parts)
        for p in (joined, *_spelt(joined.kana)[1:] * joined.kana.endswith("いう"))
    ]
    # The dictionary knows that こんにちは ends in ワ.
    spellings = {pronunciation.kana for pronunciation in given}
    listed = [p for p in _joined([word.pronunciations for word in words]) if p.kana in spellings]
    return ReadableWord(text, _distinct([*listed, *given]) or words[0].pronunciations)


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
