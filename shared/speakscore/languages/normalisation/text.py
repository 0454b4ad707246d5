"""Splits a text into its written words, and lists the ways to read each one in its context."""

import heapq
import html
import re
import unicodedata
from dataclasses import dataclass
from itertools import islice, product

from speakscore.languages.en import BREAK, listed_pronunciations, readings
from speakscore.languages.en_numbers import cardinal, ordinal
from speakscore.languages.normalisation import abbreviations, numerals
from speakscore.languages.normalisation.markup import visible_text
from speakscore.languages.normalisation.numerals import joined
from speakscore.languages.normalisation.rewordings import rewordings
from speakscore.languages.normalisation.spelling import american

Ways = list[str]  # the ways to say one part of a word, each as words with spaces between them

_INLINE_TAG = re.compile(r"</?(?:a|b|em|font|i|mark|span|strong|sub|sup|u)(?:\s[^<>]*)?>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-z][a-z0-9]*(?:\s[^<>]*)?/?>|<!--[^<>]*-->", re.IGNORECASE)
_BREAK = re.compile(rf"(?!(?<=\d[/–])\d|(?<=m/)[hs]\b)(?:{BREAK.pattern})")
_ADDRESS = re.compile(r"\w@\w|://|\bwww\.|\w\.(?:com|org|net|edu|gov|io)\b", re.IGNORECASE)
_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+"
_CURRENCY = f"[{''.join(numerals.CURRENCIES)}]"
_PIECE = re.compile(
    rf"(?P<date>\d\d?(?P<mark>[/.-])\d\d?(?P=mark)(?:\d\d){{1,2}}|\d{{4}}-\d\d-\d\d)(?![\d-])"
    rf"|(?P<time>(?:[01]?\d|2[0-4]):[0-5]\d)(?!\d)"
    rf"|(?P<fraction>\d{{1,3}}/[1-9]\d{{0,2}})(?![\d/])"
    rf"|(?P<money>{_CURRENCY}(?:{_NUMBER}))(?P<scale>(?:k|m|bn?)\b)?"
    rf"|(?P<ordinal>\d{{1,9}})(?:st|nd|rd|th)\b"
    rf"|(?P<plural>\d{{1,4}})'?s\b"
    rf"|(?P<number>{_NUMBER})"
    rf"|(?P<letters>°[cf]\b|k?m(?:/[hs]|2)\b|(?:[a-z]\.)+[a-z]\b|[^\W\d_]+(?:'[^\W\d_]+)*)"
    rf"|(?P<sign>\S)",
    re.IGNORECASE,
)
_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
_SCALE_WORDS = (*_SCALES.values(), "trillion")
_ROMAN = re.compile(r"(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3})")
# After these, a lone I is a numeral.
_NUMBERED = {
    "war",
    "part",
    "chapter",
    "act",
    "volume",
    "phase",
    "type",
    "elizabeth",
    "charles",
    "james",
    "henry",
}
_MAX_ACRONYM_LETTERS = 6
_SPACED_THOUSANDS = re.compile(r"(?<![\d.,] )(?<![\w.,])[1-9]\d{0,2}(?:\s\d{3}){0,3}\s000(?:\s\d{3}){0,3}\b")
# Each way is a branch of the aligner's search.
_MAX_WAYS, _MAX_WAYS_OF_REWORDING, _MAX_COMBINATIONS = 40, 10, 1000


@dataclass(frozen=True)
class WrittenWord:
    text: str  # with its punctuation
    parts: tuple[tuple[str, ...], ...]  # said in turn, each in one of its ways; the likeliest is first


@dataclass(frozen=True)
class _Context:
    before: str  # the words on either side, in lower case and without punctuation
    after: str
    in_capitals: bool  # the whole text is, so they mark no acronym


def _plain(word: str) -> str:
    """The word with one form for each digit, dash and apostrophe, and without the punctuation around it."""
    word = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", re.sub("[’‘ʼ`´]", "'", word))
    word = unicodedata.normalize("NFKC", word).replace("⁄", "/").replace("–", "-").strip()
    return word.lstrip("\"'“([«").rstrip("\"'”)]».,;:!?…—-")


def _is_month(word: str) -> bool:
    return len(word) >= 3 and any(word in (month, month[:3], month[:4]) for month in numerals.MONTHS)


def _spelt_out(letters: str) -> str:
    return " ".join(letter for letter in letters.lower() if letter.isalpha())


def _letters(written: str, context: _Context) -> Ways:
    word, ways = written.lower(), list[str]()
    after_number = context.before[-1:].isdigit()
    if after_number and (names := abbreviations.UNITS.get(word.replace(".", ""))):
        return [*names, *(re.sub(r"s\b", "", name, count=1) for name in names), _spelt_out(word)]
    if after_number or context.after[:1].isdigit():
        ways += abbreviations.BESIDE_NUMBERS.get(word, [])
    ways += abbreviations.ABBREVIATIONS.get(word, [])
    if "." in word or word == "www":
        return [*ways, _spelt_out(word)]
    if _ROMAN.fullmatch(written) and (written != "I" or context.before in _NUMBERED):
        ways += numerals.roman(written)
    acronym = written.removesuffix("s")
    if acronym.isupper() and acronym.isalpha() and 1 < len(acronym) <= _MAX_ACRONYM_LETTERS:
        ways += [_spelt_out(acronym) + "'s" * (acronym != written)] * (not context.in_capitals)
    return [*ways, american(word) or word]


def _date(written: str) -> list[Ways]:
    """The day and month in either order, and then the year."""
    first, second, last = re.split("[/.-]", written)
    if len(first) == 4:
        first, last = last, first
        days = numerals.day_and_month(int(first), int(second))
    else:
        days = numerals.day_and_month(int(first), int(second)) + numerals.day_and_month(
            int(second), int(first)
        )
    days += joined([cardinal(int(first))], ["", "point"], [cardinal(int(second))])
    return [days, numerals.whole_number(last) + numerals.whole_number(f"20{last}") * (len(last) == 2)]


def _money(written: str, scale: str | None, context: _Context) -> list[Ways]:
    symbol, amount = written[0], written[1:]
    if scale:
        units = [*numerals.CURRENCIES[symbol][1::-1], ""]
        return [numerals.number(amount), joined([_SCALES[scale.lower()], _spelt_out(scale)], units)]
    return [numerals.number(amount) if context.after in _SCALE_WORDS else numerals.money(symbol, amount)]


def _dated(value: int, context: _Context) -> Ways:
    """The ways to say a number as the day of the month that stands beside it."""
    if not 1 <= value <= 31:
        return []
    if _is_month(context.after):
        return joined(["the", ""], [ordinal(value)], ["of", ""])
    return joined(["", "the"], [ordinal(value)]) if _is_month(context.before) else []


def _parts(piece: re.Match[str], context: _Context) -> list[Ways]:
    """The parts of anything but a sign."""
    if piece["date"]:
        return _date(piece["date"])
    if piece["time"]:
        return [numerals.clock_time(*map(int, piece["time"].split(":")))]
    if piece["fraction"]:
        ways = numerals.fraction(*map(int, piece["fraction"].split("/")))
        return [joined(["and", ""] if context.before.isdigit() else [""], ways)]
    if piece["money"]:
        return _money(piece["money"], piece["scale"], context)
    if piece["ordinal"]:
        return [numerals.ordinals(int(piece["ordinal"])) + _dated(int(piece["ordinal"]), context)]
    if piece["plural"]:
        ways = numerals.whole_number(piece["plural"])[:2]
        return [[re.sub("y$", "ie", way) + "s" for way in ways] + joined(ways, ["seconds"])]
    if written := piece["number"]:
        day = int(written) if written.isdigit() and len(written) <= 2 else 0
        return [_dated(day, context) + numerals.number(written)]
    if piece["letters"].lower() in _SCALE_WORDS and (symbol := context.before[:1]) in numerals.CURRENCIES:
        return [joined([piece["letters"].lower()], [*numerals.CURRENCIES[symbol][1::-1], ""])]
    return [_letters(piece["letters"], context)]


def _address(word: str) -> list[Ways]:
    """An e-mail or web address. Its protocol and its marks may go unsaid."""
    parts = []
    for marks, piece in re.findall(r"([\W_]*)([^\W\d_]+|\d+)", re.sub(r"^\w+://", "", word.lower())):
        names = [
            [*(abbreviations.IN_ADDRESSES | abbreviations.SIGNS).get(mark, []), ""] for mark in marks[:2]
        ]
        ways = numerals.whole_number(piece) if piece.isdecimal() else [piece]
        parts.append(joined(*names, ways + [_spelt_out(piece)] * (piece.isalpha() and len(piece) <= 3)))
    return parts


def _word_parts(word: str, context: _Context) -> list[Ways]:
    if _ADDRESS.search(word):
        return _address(word)
    pieces, parts, link = list(_PIECE.finditer(word)), list[Ways](), [""]
    sides = [context.before, *(piece[0].lower() for piece in pieces), context.after]
    for piece, before, after in zip(pieces, sides, sides[2:], strict=False):
        if not (sign := piece["sign"]):
            first, *rest = _parts(piece, _Context(before, after, context.in_capitals))
            parts, link = [*parts, joined(link, first), *rest], [""]
        elif sign in abbreviations.SIGNS:
            parts.append(abbreviations.SIGNS[sign])
        elif sign == "-" and piece is pieces[0] and after[:1].isdigit():
            link = ["minus", "negative", ""]
        elif before[-1:].isdigit() and after.lstrip("$£€¥")[:1].isdigit():
            link = ["", *abbreviations.BETWEEN_NUMBERS.get(sign, [])]
    return parts


def _is_ordinary(word: str, parts: list[Ways]) -> bool:
    """Whether the word is read just as it is spelt."""
    return all(len(set(ways)) == 1 for ways in parts) and [ways[0] for ways in parts] == re.findall(
        r"[^\W\d_]+(?:'[^\W\d_]+)*|\d", word.lower()
    )


def _split(plain: str) -> list[str]:
    """The words of a text. Punctuation that stands alone joins the word before it."""
    words: list[str] = []
    for chunk in re.sub(rf"(?<!\d)(?<!\d\s)({_CURRENCY})\s(?=\d)", r"\1", plain).split():
        for piece in [chunk] if _ADDRESS.search(chunk) else _BREAK.split(chunk):
            if readings(piece)[0] or _plain(piece) in abbreviations.SIGNS:
                words.append(piece)
            elif words:
                words[-1] += piece
    return words


def _with_ways(texts: list[str]) -> list[WrittenWord]:
    plain = list(map(_plain, texts))
    sides, in_capitals = ["", *(word.lower() for word in plain), ""], "".join(texts).isupper()
    words: list[WrittenWord] = []
    for written, word, before, after in zip(texts, plain, sides, sides[2:], strict=False):
        parts = _word_parts(word, _Context(before, after, in_capitals))
        if before[-1:].isdigit() and texts[len(words) - 1][-1] in "-–" and word[:1].isdigit():
            parts[0] = joined(["", *abbreviations.BETWEEN_NUMBERS["-"]], parts[0])
        if not parts or _is_ordinary(word, parts):
            parts = [[written]]
        words.append(WrittenWord(written, tuple(tuple(dict.fromkeys(filter(None, ways))) for ways in parts)))
    return words


def _whole_ways(words: list[WrittenWord], count: int) -> Ways:
    """The likeliest ways to say all the parts of some words."""
    ranked = product(*(enumerate(ways) for word in words for ways in word.parts))
    best = heapq.nsmallest(count, islice(ranked, _MAX_COMBINATIONS), lambda way: sum(rank for rank, _ in way))
    return [" ".join(part for _, part in way) for way in best if way]


def _with_rewordings(words: list[WrittenWord]) -> list[WrittenWord]:
    plain = [_plain(word.text) for word in words]
    if "".join(plain).isupper():  # so capitals mark no acronym
        plain = [word.lower() if listed_pronunciations(word.lower()) else word for word in plain]
    sides, reworded = ["", *plain, ""], []
    for word, before, bare, after in zip(words, sides, plain, sides[2:], strict=False):
        with_marks = word.text.rstrip(".,;:!?)")  # which may mean inches, a power or a grade
        forms = (
            [bare] if _plain(with_marks).isalpha() and len(bare) > 1 else dict.fromkeys((bare, with_marks))
        )
        texts = [text for form in forms for text in rewordings(before, form, after)]
        others = [
            way for text in texts for way in _whole_ways(_with_ways(_split(text)), _MAX_WAYS_OF_REWORDING)
        ]
        ways = tuple(dict.fromkeys(_whole_ways([word], _MAX_WAYS) + others)) if others else ()
        reworded.append(WrittenWord(word.text, (ways,)) if ways else word)
    return reworded


def written_words(text: str, feature_version: int) -> list[WrittenWord]:
    """The words of a text, without HTML. An ordinary word has one part, whose one way is itself."""
    if feature_version == 1:
        return _with_ways(_split(html.unescape(_TAG.sub(" ", _INLINE_TAG.sub("", text)))))
    plain = _SPACED_THOUSANDS.sub(lambda number: ",".join(number[0].split()), visible_text(text))
    plain = re.sub(r"([§©])\s(?=\d)", r"\1", plain)
    return _with_rewordings(_with_ways(_split(plain)))
