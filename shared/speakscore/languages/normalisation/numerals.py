"""The ways to say numbers, money, times, dates and fractions. Each function gives the likeliest first."""

import re
from itertools import groupby, product

from speakscore.languages.en_numbers import cardinal, ordinal, two_digits, year

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
CURRENCIES = {  # the unit, its plural, and the names of its hundredth
    "$": ("dollar", "dollars", ("cents", "cent")),
    "£": ("pound", "pounds", ("pence", "p", "penny")),
    "€": ("euro", "euros", ("cents", "cent")),
    "¥": ("yuan", "yen", ()),
    "₹": ("rupee", "rupees", ()),
    "₩": ("won", "won", ()),
}
_MAX_DIGITS = 15
_DENOMINATORS = {2: ("half", "halves"), 4: ("quarter", "quarters")}
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}


def joined(*choices: list[str]) -> list[str]:
    """Every way to take one of each list in turn."""
    return [" ".join(filter(None, way)) for way in product(*choices)]


def digits(number: str) -> list[str]:
    """Digit by digit, with `zero` or `oh`, and with or without `double` and `triple`."""
    names = [cardinal(int(digit)) for digit in number]
    runs = [(name, len(list(run))) for name, run in groupby(names)]
    grouped = [{2: ["double", name], 3: ["triple", name]}.get(count, [name] * count) for name, count in runs]
    ways = [" ".join(names), " ".join(word for run in grouped for word in run)]
    return [*ways, *(way.replace("zero", "oh") for way in ways)]


def quantity(value: int) -> list[str]:
    """As an amount: with or without `and`, with `a` for `one`, and in hundreds."""
    ways = [cardinal(value)]
    if 1000 < value < 10_000 and value // 100 % 10:
        rest = f" and {cardinal(value % 100)}" if value % 100 else ""
        ways.append(f"{cardinal(value // 100)} hundred{rest}")
    ways += [way.replace(" and ", " ") for way in ways]
    return [*ways, *(re.sub("^one ", "a ", way) for way in ways)]


def whole_number(written: str) -> list[str]:
    number = written.replace(",", "")
    if len(number) > _MAX_DIGITS:
        return digits(number)
    value = int(number)
    if "," in written:
        return quantity(value)
    if value == 0:
        return [*digits(number), "nought", "nil"]
    head, rest = divmod(value, 100)
    pairs = [f"{cardinal(head)} {two_digits(rest)}"] if 0 < head < 100 and rest else []
    ways = [*quantity(value), *pairs, *digits(number)]
    if number.startswith("0"):
        return [*digits(number), *ways]
    return [year(value), *ways] if 1100 <= value < 2100 else ways


def number(written: str) -> list[str]:
    """A whole number or a decimal. Two decimals may also be a price or a time."""
    whole, _, decimals = written.partition(".")
    if not decimals:
        return whole_number(whole)
    before = whole_number(whole)[:3] if whole.strip("0") else ["zero", "nought", "oh", ""]
    pair = [two_digits(int(decimals))] if len(decimals) == 2 and int(decimals) else []
    return joined(before, ["point"], [*digits(decimals), *pair]) + joined(before[:1], pair)


def ordinals(value: int) -> list[str]:
    return [ordinal(value), ordinal(value).replace(" and ", " ")]


def money(symbol: str, written: str) -> list[str]:
    unit, units, hundredths = CURRENCIES[symbol]
    whole, _, decimals = written.replace(",", "").partition(".")
    if len(decimals) not in (0, 2) or len(whole) > _MAX_DIGITS:
        return joined(number(written), [units, unit])
    value, cents = int(whole or 0), int(decimals or 0)
    amounts = [*quantity(value), "a"] if value == 1 else quantity(value)
    named = joined(amounts, [unit, units] if value == 1 else [units, unit])
    if not cents:
        return named + amounts
    small = joined([cardinal(cents)], list(hundredths))
    ways = joined(named, ["and", ""], [*small, cardinal(cents)]) + joined(amounts, [two_digits(cents)])
    return (ways if value else small + ways) + joined(number(written)[:1], [units])


def clock_time(hour: int, minute: int) -> list[str]:
    this, following = cardinal((hour - 1) % 12 + 1), cardinal(hour % 12 + 1)
    hours = [cardinal(hour), this]
    if not minute:
        special = {0: ["midnight"], 12: ["noon", "midday"]}.get(hour % 24, [])
        return joined(hours, ["o'clock", "", "hundred"]) + special

    def minutes(count: int) -> list[str]:
        fraction = {15: ["quarter", "a quarter"], 30: ["half"]}.get(count, [])
        return [*fraction, cardinal(count), f"{cardinal(count)} minutes"]

    ways = joined(hours, [two_digits(minute)])
    if minute <= 30:
        return ways + joined(minutes(minute), ["past", "after"], [this])
    return ways + joined(minutes(60 - minute), ["to"], [following])


def day_and_month(day: int, month: int) -> list[str]:
    """Nothing, if there is no such date."""
    if not (1 <= day <= 31 and 1 <= month <= 12):
        return []
    name, nth = [MONTHS[month - 1]], [ordinal(day)]
    return [
        *joined(name, ["", "the"], nth),
        *joined(["the", ""], nth, ["of", ""], name),
        *joined(name, [cardinal(day)]),
    ]


def fraction(above: int, below: int) -> list[str]:
    """`3/4` is also a mark, a date, or just two numbers, as in `24/7`."""
    ways = joined([cardinal(above)], ["over", "out of", "", "slash"], [cardinal(below)])
    if above < below:
        names = [
            *([_DENOMINATORS[below]] if below in _DENOMINATORS else []),
            (ordinal(below), f"{ordinal(below)}s"),
        ]
        counts = ["a", "one", "an", ""] if above == 1 else [cardinal(above)]
        ways = joined(counts, [forms[above != 1] for forms in names]) + ways
    return ways + day_and_month(above, below) + day_and_month(below, above)


def roman_value(written: str) -> int:
    values = [_ROMAN[letter] for letter in written]
    return sum(-this if this < after else this for this, after in zip(values, [*values[1:], 0], strict=True))


def roman(written: str) -> list[str]:
    value = roman_value(written)
    return [cardinal(value), f"the {ordinal(value)}", ordinal(value)]
