"""Readings of words in Latin letters: loanwords, initials and romaji."""

import re

from speakscore.languages.ja.kana import kana_of
from speakscore.languages.ja.morphemes import entries, loanwords

_LETTER_NAMES = dict(
    zip(
        "abcdefghijklmnopqrstuvwxyz",
        """エー ビー シー ディー イー エフ ジー エイチ アイ ジェー ケー エル エム エヌ オー ピー キュー アール
        エス ティー ユー ブイ ダブリュー エックス ワイ ゼット""".split(),  # noqa: SIM905
        strict=True,
    )
)
_UNITS = {
    "m": "メートル",
    "g": "グラム",
    "l": "リットル",
    "km": "キロ",
    "kg": "キロ",
    "cm": "センチ",
    "mm": "ミリ",
}
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
_MAX_INITIALS = 5
_AS_PHONES = str.maketrans({"c": "k", "l": "r", "q": "k", "v": "b", "x": "ks"})


def listed_kana(letters: str) -> list[str]:
    """The word's readings as a unit, as an entry of the dictionary, or letter by letter if it is short."""
    lower = letters.lower()
    spelt = ["".join(_LETTER_NAMES[letter] for letter in lower)]
    words = [
        entry.pronunciation
        for form in dict.fromkeys([letters, lower, lower.capitalize(), letters.upper()])
        for entry in entries(form.translate(_FULL_WIDTH))
    ] + (loanwords().get(lower, []) if len(letters) > 1 else [])
    if letters in _UNITS:
        return [_UNITS[letters], *words, *spelt]
    if len(letters) == 1 or (letters.isupper() and len(letters) <= _MAX_INITIALS):
        return spelt + words
    return words + spelt * (not re.search("[aeiouy]", lower))


def romaji_kana(letters: str) -> str:
    """The word read as romaji. For an English word that gives little more than its length."""
    sounds = re.findall("[sc]h|ts|n(?![aeiouy])|.", re.sub(r"([^aeioun])\1", r"Q\1", letters.lower()))
    phones = [
        phone
        for sound, following in zip(sounds, [*sounds[1:], ""], strict=True)
        for phone in ([sound] if len(sound) > 1 else sound.translate(_AS_PHONES))
        for phone in ["N" if phone == "n" and following not in list("aeiouy") else phone]
    ]
    return kana_of(phones) or "ア"
