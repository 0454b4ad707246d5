"""Other ways to write a word, which give further ways to read it from feature version 2 on.

A rewording is ordinary text, such as `7:30` for `7.30`, and is itself read in all its ways.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from speakscore.languages.en import listed_pronunciations
from speakscore.languages.en_numbers import ordinal
from speakscore.languages.normalisation import abbreviations
from speakscore.languages.normalisation.numerals import CURRENCIES, MONTHS, roman_value

_DAY, _NTH = r"(?:[12]\d|3[01]|0?[1-9])", "(?:st|nd|rd|th)?"
_MONTH = f"(?i:{'|'.join(f'{month}|{month[:3]}' for month in MONTHS)}|sept)"
_AMOUNT, _CURRENCY = r"\d[\d,]*(?:\.\d+)?", "[$£€¥₹]"
_HOUR, _MERIDIEM = r"(?:[01]?\d|2[0-4])", r"(?i:[ap]\.?m)"
_ROMAN = "(?=[MDCLXVI])M{0,3}(?:CM|CD|D?C{0,3})(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_CODES = "|".join(abbreviations.CURRENCY_CODES)
_RULERS = "Napoleon|George|Edward|William|Richard|Mary|Louis|Paul|Peter|Alexander|Nicholas|Philip|Francis"
_SCALES = {2: "hundred", 3: "thousand", 6: "million", 9: "billion"}  # by their zeros
_MAX_WORD_LENGTH = 80
_MAX_LETTERS = 6  # of an acronym


@dataclass(frozen=True)
class Rule:
    """Patterns of a word and of those on either side. A template may refer to the groups of all three."""

    word: str
    templates: str | Callable[[re.Match[str]], str]  # with `|` between them
    before: str = ".*"
    after: str = ".*"

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(f"(?:{self.before})\n(?:{self.word})\n(?:{self.after})")

    def apply(self, three_lines: str) -> list[str]:
        if not (match := self._pattern.fullmatch(three_lines)):
            return []
        return (self.templates(match) if callable(self.templates) else match.expand(self.templates)).split(
            "|"
        )


def _month(written: str) -> str:
    return next(month for month in MONTHS if month.startswith(written.lower()))


def _spelt_out(match: re.Match[str]) -> str:
    """Letter by letter, unless it is a word in lower case, or with a capital to begin a sentence."""
    letters, ending = re.sub(r"\W", "", match[1]), "'s" * bool(match[2])
    is_word = letters[1:].islower() and "." not in match[1] and listed_pronunciations(letters.lower())
    if is_word or not 1 < len(letters) <= _MAX_LETTERS or (letters.istitle() and len(letters) > 4):
        return ""
    spelt = " ".join(letters.lower())
    grouped = re.sub(r"\b(\w) \1\b", r"double \1", re.sub(r"\b(\w) \1 \1\b", r"triple \1", spelt))
    return f"{spelt}{ending}|{grouped}{ending}"


def _numeral(match: re.Match[str]) -> str:
    value, ending = roman_value(match[1].upper()), match[2] or ""
    return f"{value}th" if ending == "th" else f"{value}|{value}th|the {value}th"


def _clock(match: re.Match[str]) -> str:
    hour, minute = int(match[1]), int(match[2])
    this, following = (hour - 1) % 12 + 1, hour % 12 + 1
    ways = [f"{this}:{minute:02} {'pm' if hour % 24 >= 12 else 'am'}"] * (hour > 12 or match[1][0] == "0")
    ways += [f"{match[1]} {match[2] if minute else 'hundred'}"] * (match[1][0] == "0")
    ways += [f"half {this}"] * (minute == 30)
    if minute > 30:
        left = "quarter" if minute == 45 else 60 - minute
        ways += [f"{left} {word} {following}" for word in ("of", "till", "before")]
    return "|".join(ways)


def _unit(match: re.Match[str]) -> str:
    tables = abbreviations.UNITS, abbreviations.MORE_UNITS
    names = [name for table in tables for name in table.get(match[2].lower(), [])]
    singular = [re.sub(r"s\b", "", name, count=1) for name in names]
    return "|".join(f"{match[1]} {name}" for name in (*names, *singular))


def _sign(match: re.Match[str]) -> str:
    return "|".join(f"{match[1]} {name} {match[3]}" for name in abbreviations.MORE_SIGNS[match[2]])


_RULES = (
    # Dates, with the day and month said in the other order, and ranges of days and years.
    Rule(rf"({_DAY}){_NTH}", lambda m: _month(m[2]), after=f"({_MONTH})"),
    Rule(_MONTH, r"the \1th|\1th", before=rf"({_DAY}){_NTH}"),
    Rule(_MONTH, r"the \1th|\1th", after=rf"({_DAY}){_NTH}"),
    Rule(rf"({_DAY}){_NTH}", lambda m: f"of {_month(m[1])}", before=f"({_MONTH})"),
    Rule(rf"({_DAY}){_NTH}-({_DAY}){_NTH}", r"\1th to \2th|the \1th to the \2th", before=_MONTH),
    Rule(rf"({_DAY}){_NTH}-({_DAY}){_NTH}", r"\1th to \2th|the \1th to the \2th of", after=_MONTH),
    Rule(r"(1\d|20)(\d\d)[-/](\d\d)", r"\1\2 to \1\3"),
    Rule(r"10(\d\d)", r"ten \1"),
    # Times.
    Rule(rf"({_HOUR})\.([0-5]\d)({_MERIDIEM})?", r"\1:\2 \3"),
    Rule(rf"({_HOUR}):([0-5]\d)", _clock),
    Rule(rf"(\d\d?)({_MERIDIEM})", r"\1:00 \2|\1 o'clock|\1 at night"),
    Rule(r"(?i:p\.?m)", "at night", before=r"[\d:.]+"),
    Rule(rf"([\d:.]+{_MERIDIEM})-([\d:.]+{_MERIDIEM})", r"\1 to \2"),
    Rule(
        r"(\d\d?):(\d\d):(\d\d)",
        lambda m: "{} hr {} min {} sec|{} hr {} min and {} sec".format(*map(int, m.groups() * 2)),
    ),
    # Money.
    Rule(rf"({_CURRENCY})({_AMOUNT})-\1?({_AMOUNT}[kmb]?)", r"\2 to \1\3|\2 and \1\3"),
    Rule(rf"(?:US|AU?|CA?|NZ|HK|S)(\${_AMOUNT})", r"\1"),
    Rule(rf"US\$({_AMOUNT})", r"\1 u s dollars"),
    Rule(rf"({_AMOUNT})({_CURRENCY})", r"\2\1"),
    Rule(rf"[-−]({_CURRENCY}{_AMOUNT})", r"minus \1|negative \1"),
    Rule(_CODES, r"\1", after=f"({_AMOUNT})"),
    Rule(_AMOUNT, lambda m: "|".join(abbreviations.CURRENCY_CODES[m[1]]), before=f"({_CODES})"),
    Rule(rf"({_CURRENCY})1(m|bn)", lambda m: f"a {m[2][0]}illion {CURRENCIES[m[1]][1]}"),
    Rule("1", "a|an", after=f"(?i:{'|'.join(abbreviations.UNITS)}|million|billion)"),
    # Amounts, units and rates.
    Rule(r"(.*\d\w*)/", r"\1 per|\1 a|\1 an", after="[a-z]+"),
    Rule("()([a-z]+)/", lambda m: re.sub(r"(?=\|)|$", " per", _unit(m) or m[2]), before=_AMOUNT),
    Rule(rf"{_CURRENCY}?([1-9]\d*)\.5(%?)", r"\1 and a half \2"),
    Rule(r"0?\.5", "a half|half|half a"),
    Rule(r"(\d+)['′](\d+)", r"\1 ft \2|\1 ft \2 inches"),
    Rule(r"(\d+)[\"″]", r"\1 inches|\1 inch"),
    Rule(rf"({_AMOUNT})-?([^\W\d][\w/]*)", _unit),
    Rule(r"()([^\W\d][\w/]*)", _unit, before=rf"{_AMOUNT}"),
    Rule(r"()([a-z]{1,3})", _unit, before=r".*\w/"),
    Rule(r"1((?:,?000)+|00)-([a-z-]+)", lambda m: f"{_SCALES.get(m[1].count('0'), '')} {m[2]}"),
    Rule(r"1((?:,?000)+|00)th", lambda m: f"{_SCALES.get(m[1].count('0'), '')}th"),
    Rule(r"(\d{1,3}),(\d{3})(st|nd|rd|th)", r"\1\2\3"),
    Rule(r"(.+°) ?([NSEW])", lambda m: f"{m[1]} {abbreviations.MORE_ABBREVIATIONS[m[2].lower()][0]}"),
    Rule(r"(\d+)\+", r"over \1|\1 or more"),
    Rule(r"[~≈](.+)", r"about \1|approximately \1|around \1"),
    Rule(r"([a-z]|\d+)(?:²|\^2)", r"\1 squared"),
    Rule(r"([a-z]|\d+)(?:³|\^3)", r"\1 cubed"),
    Rule(r"(\w+)\^(\d+)", r"\1 to the power of \2|\1 to the \2th"),
    Rule(r"(\d+)-0", r"\1 nothing|\1 to nothing|\1 love"),
    # Digits in groups.
    Rule(r"(\d{3})", r"thousand \1|thousand and \1", before=r"[1-9]\d{0,2}"),
    Rule(r"0([1-9]00)", r"oh \1|zero \1"),
    Rule(r"(\d\d)(\d\d)(\d\d)(\d\d)?", r"\1 \2 \3 \4"),
    Rule(r"(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})", r"\1 dot \2 dot \3 dot \4"),
    Rule(r"[vV](\d[\d.]*)", r"version \1"),
    # Letters.
    Rule(rf"(?![A-Z]\n)({_ROMAN})(th)?", _numeral),
    Rule("(?!i\n)((?=[xvi])x{0,3}(?:ix|iv|v?i{0,3}))()", _numeral),
    Rule("(I)()", _numeral, before=_RULERS),
    Rule(r"([IVX]{2,})'s", lambda m: f"the {ordinal(roman_value(m[1]))}'s"),
    Rule(r"([A-Za-z][A-Za-z.]*?)('s|(?<=[A-Z])s)?", _spelt_out),
    Rule(r"(?=.*\d)(?=.*[A-Z])([A-Za-z\d]{2,8})", lambda m: " ".join(re.findall(r"[a-z]|\d+", m[1].lower()))),
    Rule(r"([A-F])-", r"\1 minus"),
    Rule(r"([A-G])#", r"\1 sharp"),
    # Abbreviations and signs.
    Rule(
        r"([A-Za-z][A-Za-z\d]*/?)", lambda m: "|".join(abbreviations.MORE_ABBREVIATIONS.get(m[1].lower(), []))
    ),
    Rule("([A-Z]{2})", lambda m: "|".join(abbreviations.STATES.get(m[1], [])), before="[A-Z][a-z]+"),
    Rule("o", "out", before="w/"),
    Rule("[Aa]", "applicable|available", before="[Nn]/"),
    Rule(f"(.*)([{''.join(abbreviations.MORE_SIGNS)}])(.*)", _sign),
    # Addresses.
    Rule(r"(https?)://(.+)", lambda m: f"{' '.join(m[1])} colon slash slash {m[2]}"),
    Rule(r"([\w-]{2,}(?:\.[a-z]{2,})+)/?", r"http://\1|http://\1 slash"),
)


def rewordings(before: str, word: str, after: str) -> list[str]:
    """Other ways to write a word between two others. All three are without the punctuation around them."""
    if len(word) > _MAX_WORD_LENGTH:
        return []
    three_lines = "\n".join((before[:_MAX_WORD_LENGTH], word, after[:_MAX_WORD_LENGTH]))
    return [text for rule in _RULES for text in rule.apply(three_lines) if text]
