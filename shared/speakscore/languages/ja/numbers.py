"""Numbers in kanji and in kana."""

_DIGITS = "零一二三四五六七八九"
_SCALES = {10**12: "兆", 10**8: "億", 10**4: "万", 1000: "千", 100: "百", 10: "十"}


def cardinal(number: int) -> str:
    """Spell a number below 10**16. A one is written only before 万 and larger units, as in 一万千百."""
    if number < 10:
        return _DIGITS[number]
    scale = next(scale for scale in _SCALES if scale <= number)
    count, rest = divmod(number, scale)
    head = "" if count == 1 and scale < 10**4 else cardinal(count)
    return head + _SCALES[scale] + (cardinal(rest) if rest else "")


_DIGIT_KANA = ("ゼロ", "イチ", "ニ", "サン", "ヨン", "ゴ", "ロク", "ナナ", "ハチ", "キュウ")
_SCALE_KANA = dict(zip(_SCALES, ("チョウ", "オク", "マン", "セン", "ヒャク", "ジュウ"), strict=True))
_SOUND_CHANGES = {
    "サンヒャク": "サンビャク",
    "ロクヒャク": "ロッピャク",
    "ハチヒャク": "ハッピャク",
    "サンセン": "サンゼン",
    "ハチセン": "ハッセン",
    "イチチョウ": "イッチョウ",
    "ハチチョウ": "ハッチョウ",
    "ジュウチョウ": "ジュッチョウ",
    "イチテン": "イッテン",
    "ジュウテン": "ジュッテン",
}
_OTHER_ENDINGS = {"ヨン": ("シ", "ヨ"), "ナナ": ("シチ",), "キュウ": ("ク",), "ゼロ": ("レイ", "マル")}
# An ending, its forms with a doubled consonant, and the sounds that bring them about.
_K, _S_T, _H_P = "カキクケコ", "サシスセソタチツテト", "ハヒフヘホパピプペポ"
_GEMINATED = {
    "イチ": (("イッ",), _K + _S_T + _H_P),
    "ハチ": (("ハッ",), _K + _S_T + _H_P),
    "ジュウ": (("ジュッ", "ジッ"), _K + _S_T + _H_P),
    "ロク": (("ロッ",), _K + _H_P),
    "ャク": (("ャッ",), _K + _H_P),
}
_THINGS = ("ヒト", "フタ", "ミッ", "ヨッ", "イツ", "ムッ", "ナナ", "ヤッ", "ココノ", "トオ")
_DAYS = ("フツ", "ミッ", "ヨッ", "イツ", "ムイ", "ナノ", "ヨウ", "ココノ", "トオ")
# By number and counter: the reading of each, where the rules above do not give the usual one.
IRREGULAR: dict[tuple[int, str], tuple[str, str]] = {
    **{(number, "つ"): (kana, "ツ") for number, kana in enumerate(_THINGS, 1)},
    **{(number, "日"): (kana, "カ") for number, kana in enumerate(_DAYS, 2)},
    **{(number, "日間"): (kana, "カカン") for number, kana in enumerate(_DAYS, 2)},
    (1, "日"): ("ツイ", "タチ"),
    (14, "日"): ("ジュウヨッ", "カ"),
    (20, "日"): ("ハツ", "カ"),
    (24, "日"): ("ニジュウヨッ", "カ"),
    (1, "人"): ("ヒト", "リ"),
    (2, "人"): ("フタ", "リ"),
    (4, "人"): ("ヨ", "ニン"),
    (20, "歳"): ("ハタ", "チ"),
    (20, "才"): ("ハタ", "チ"),
    (4, "月"): ("シ", "ガツ"),
    (7, "月"): ("シチ", "ガツ"),
    (9, "月"): ("ク", "ガツ"),
    (4, "時"): ("ヨ", "ジ"),
    (7, "時"): ("シチ", "ジ"),
    (9, "時"): ("ク", "ジ"),
    (4, "年"): ("ヨ", "ネン"),
    (4, "円"): ("ヨ", "エン"),
}


def _cardinal_kana(number: int) -> str:
    if number < 10:
        return _DIGIT_KANA[number]
    scale = next(scale for scale in _SCALES if scale <= number)
    count, rest = divmod(number, scale)
    head = "" if count == 1 and scale < 10**4 else _cardinal_kana(count)
    return head + _SCALE_KANA[scale] + (_cardinal_kana(rest) if rest else "")


def _digit_by_digit(digits: str) -> str:
    return "".join(_DIGIT_KANA[int(digit)] for digit in digits)


def geminated(kana: str, following: str) -> list[str]:
    """A number's forms before a counter that doubles its consonant, as イッ before ポン."""
    return [
        kana.removesuffix(ending) + form
        for ending, (forms, before) in _GEMINATED.items()
        if kana.endswith(ending) and following and following[0] in before
        for form in forms
    ]


def number_kana(digits: str) -> list[str]:
    """The readings of a number in digits, such as `2,500` or `3.14`, the usual one first."""
    whole, _, part = digits.replace(",", "").partition(".")
    if len(whole) > 16 or (whole.startswith("0") and len(whole) > 1):
        usual = _digit_by_digit(whole + part)
    else:
        usual = _cardinal_kana(int(whole)) + (f"テン{_digit_by_digit(part)}" if part else "")
        for plain, changed in _SOUND_CHANGES.items():
            usual = usual.replace(plain, changed)
    readings = [usual, usual.replace("ゼロ", "レイ"), usual.replace("ナナ", "シチ")]
    readings += [f"イッ{usual}"] if usual.startswith("セン") else []
    if len(whole) > 2 and whole == digits:  # a room or a telephone
        readings += [_digit_by_digit(whole), _digit_by_digit(whole).replace("ゼロ", "マル")]
    for ending, others in _OTHER_ENDINGS.items():
        readings += [usual.removesuffix(ending) + other for other in others if usual.endswith(ending)]
    return list(dict.fromkeys(readings))
