"""Whole numbers in British English words, below 10**15."""

_UNITS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SCALES = {10**12: "trillion", 10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
_IRREGULAR_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}


def cardinal(number: int) -> str:
    """Spell 121 as `one hundred and twenty one`."""
    if number < 20:
        return _UNITS[number]
    if number < 100:
        return _TENS[number // 10 - 2] + (f" {_UNITS[number % 10]}" if number % 10 else "")
    scale = next(scale for scale in _SCALES if scale <= number)
    count, rest = divmod(number, scale)
    head = f"{cardinal(count)} {_SCALES[scale]}"
    return f"{head} {'and ' if rest < 100 else ''}{cardinal(rest)}" if rest else head


def ordinal(number: int) -> str:
    """Spell 21 as `twenty first`."""
    *head, last = cardinal(number).split()
    regular = f"{last[:-1]}ieth" if last.endswith("y") else f"{last}th"
    return " ".join([*head, _IRREGULAR_ORDINALS.get(last, regular)])


def year(number: int) -> str:
    """Spell a year of four digits: 1905 is `nineteen oh five`, and 2005 `two thousand and five`."""
    if number % 1000 < 10:
        return cardinal(number)
    century, rest = divmod(number, 100)
    return f"{cardinal(century)} {two_digits(rest) if rest else 'hundred'}"


def two_digits(number: int) -> str:
    """Spell the minutes of a time or the end of a year: 5 is `oh five`."""
    return ("oh " if number < 10 else "") + cardinal(number)
