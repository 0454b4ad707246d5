"""Whole numbers in kanji, below 10**16."""

_DIGITS = "零一二三四五六七八九"
_SCALES = {10**12: "兆", 10**8: "億", 10**4: "万", 1000: "千", 100: "百", 10: "十"}


def cardinal(number: int) -> str:
    """Spell 11,100 as 一万千百: a one is written only before 万 and larger units."""
    if number < 10:
        return _DIGITS[number]
    scale = next(scale for scale in _SCALES if scale <= number)
    count, rest = divmod(number, scale)
    head = "" if count == 1 and scale < 10**4 else cardinal(count)
    return head + _SCALES[scale] + (cardinal(rest) if rest else "")
