"""Kana, and the morae and phones that they stand for."""

import re
from collections.abc import Sequence
from functools import lru_cache

KANA = "ぁ-ゖァ-ヺー"  # for a character class
KANJI = "一-鿿㐀-䶿々〆〇"
LONG, GEMINATE, NASAL = "ー", "ッ", "ン"
VOWELS = ("a", "i", "u", "e", "o")
# R lengthens a vowel, Q doubles a consonant, and N is ん. A palatalised consonant is followed by y.
PHONES = (*VOWELS, *"R Q N k g s sh z j t ch ts d n h f b p m y r w".split())  # noqa: SIM905

_MORA = re.compile("[ァ-ヺー][ァィゥェォャュョヮ]?")
_TO_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
_TO_HIRAGANA = {code + 0x60: code for code in _TO_KATAKANA}
_SAME_SOUND = str.maketrans("ヲヂヅヰヱヵヶヷヸヹヺ", "オジズイエカケバビベボ")
_NO_LENGTHS = str.maketrans("", "", LONG + GEMINATE + NASAL)
_ROWS = {
    "": "ア イ ウ エ オ",
    "k": "カ キ ク ケ コ",
    "g": "ガ ギ グ ゲ ゴ",
    "s": "サ スィ ス セ ソ",
    "sh": "シャ シ シュ シェ ショ",
    "z": "ザ ズィ ズ ゼ ゾ",
    "j": "ジャ ジ ジュ ジェ ジョ",
    "t": "タ ティ トゥ テ ト",
    "ch": "チャ チ チュ チェ チョ",
    "ts": "ツァ ツィ ツ ツェ ツォ",
    "d": "ダ ディ ドゥ デ ド",
    "n": "ナ ニ ヌ ネ ノ",
    "h": "ハ ヒ ホゥ ヘ ホ",
    "f": "ファ フィ フ フェ フォ",
    "b": "バ ビ ブ ベ ボ",
    "p": "パ ピ プ ペ ポ",
    "m": "マ ミ ム メ モ",
    "y": "ヤ イィ ユ イェ ヨ",
    "r": "ラ リ ル レ ロ",
    "w": "ワ ウィ ウゥ ウェ ウォ",
}
_PALATALISED = dict(zip("kgnhbpmrtdf", "キギニヒビピミリテデフ", strict=True))
_MORA_PHONES: dict[str, tuple[str, ...]] = {
    **{
        mora: (*consonant.split(), vowel)
        for consonant, row in _ROWS.items()
        for mora, vowel in zip(row.split(), VOWELS, strict=True)
        if mora not in ("イィ", "ウゥ")
    },
    **{
        base + small: (consonant, "y", vowel)
        for consonant, base in _PALATALISED.items()
        for small, vowel in zip("ャュョ", "auo", strict=True)
    },
    LONG: ("R",),
    GEMINATE: ("Q",),
    NASAL: ("N",),
}
_PHONE_MORAE = {phones: mora for mora, phones in _MORA_PHONES.items()}
_FULL_SIZE = str.maketrans("ァィゥェォャュョヮ", "アイウエオヤユヨワ")
_VOWEL_KANA = dict(zip(VOWELS, "アイウエオ", strict=True))
# The vowels that make each one long, as in おかあさん, せんせい and がっこう.
LENGTHENED_BY = {"a": "a", "i": "i", "u": "u", "e": "ei", "o": "ou"}


def katakana(text: str) -> str:
    return text.translate(_TO_KATAKANA)


def hiragana(text: str) -> str:
    return text.translate(_TO_HIRAGANA)


@lru_cache(20_000)
def morae(kana: str) -> tuple[str, ...]:
    """Split kana into morae, with one spelling for each sound. Other characters are left out.

    The second mora of a long vowel is ー however it was spelt, so こう, こお and コー are equal.
    """
    plain = re.sub("ヴ([ァィェォ]?)", _without_v, katakana(kana).translate(_SAME_SOUND))
    split: list[str] = []
    for written in _MORA.findall(plain):
        for mora in [written] if written in _MORA_PHONES else written.translate(_FULL_SIZE):
            phones, last = _MORA_PHONES[mora], _MORA_PHONES[split[-1]][-1] if split else ""
            if phones[0] in VOWELS and phones[0] in LENGTHENED_BY.get(last, ""):
                split.append(LONG)
            elif mora != LONG or last in VOWELS:
                split.append(mora)
    return tuple(split)


def _without_v(match: re.Match[str]) -> str:
    return {"ァ": "バ", "ィ": "ビ", "ェ": "ベ", "ォ": "ボ", "": "ブ"}[match[1]]


def phones_of(kana: str) -> tuple[str, ...]:
    return tuple(phone for mora in morae(kana) for phone in _MORA_PHONES[mora])


def differ_in_length(first: str, second: str) -> bool:
    """Whether two sounds differ, and only in long vowels, doubled consonants or ん."""
    return first != second and first.translate(_NO_LENGTHS) == second.translate(_NO_LENGTHS)


def vowel_kana(mora: str) -> str:
    """The kana of a mora's vowel, as ア for カ. A mora without a vowel stands for itself."""
    return _VOWEL_KANA.get(_MORA_PHONES[mora][-1], mora)


def kana_of(phones: Sequence[str]) -> str:
    """Write phones in katakana. A consonant without its vowel is taken to have a devoiced one."""
    written, start = "", 0
    while start < len(phones):
        runs = (tuple(phones[start : start + length]) for length in (3, 2, 1))
        if run := next((run for run in runs if run in _PHONE_MORAE), None):
            written += _PHONE_MORAE[run]
        else:
            vowel = {"sh": "i", "j": "i", "ch": "i", "h": "i", "t": "o", "d": "o"}.get(phones[start], "u")
            written += _PHONE_MORAE.get((phones[start], vowel), "")
        start += len(run) if run else 1
    return written
