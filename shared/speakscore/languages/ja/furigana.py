"""Furigana: kana that give a word's reading, in brackets after it or as HTML's `<ruby>`."""

import re
import unicodedata
from typing import NamedTuple

from speakscore.languages.ja.kana import KANA, KANJI, hiragana

_NOT_KANA = f"{KANJI}ヶ0-9０-９A-Za-zＡ-Ｚａ-ｚ%％"
_MAX_BASE = 20  # characters that furigana in brackets can stand for
_RUBY = re.compile(r"<ruby\b[^<>]*>((?:(?!<ruby\b).)*?)</ruby\s*>", re.IGNORECASE | re.DOTALL)
_FALLBACK = re.compile(r"<rp\b[^<>]*>[^<]*(?:</rp\s*>)?|</?rb\b[^<>]*>", re.IGNORECASE)
_ANNOTATED = re.compile(r"([^<]*)<rt\b[^<>]*>([^<]*)(?:</rt\s*>)?", re.IGNORECASE)
_BRACKETED = re.compile(
    f"(?:[|｜]([^|｜《》]{{1,{_MAX_BASE}}})(?=《))?"  # Aozora Bunko marks where the base begins
    f"[(（《\\[［【〔]([{KANA}ｦ-ﾟ][{KANA}ｦ-ﾟ・ 　]*)[)）》\\]］】〕]"
)
_BASE_RUN = re.compile(f"[{_NOT_KANA}{KANA},.]*\\Z")


class Furigana(NamedTuple):
    """Places are in the text without furigana."""

    starts: tuple[int, ...]  # where the characters that it stands for may begin, the earliest first
    end: int
    kana: str


def _base_lengths(before: str, kana: str) -> list[int]:
    """How many characters before a bracket its kana may stand for. Empty if they are no furigana.

    After kana, a bracket is furigana only if it repeats them, as in 食べる(たべる).
    """
    run = _BASE_RUN.findall(before[-_MAX_BASE:])[0]
    return [
        len(base)
        for base in (run[start:] for start in range(len(run)))
        if (parts := re.fullmatch(f"([{KANA}]*)([{_NOT_KANA}](?:.*[{_NOT_KANA}])?)([{KANA}]*)", base))
        and hiragana(kana).startswith(hiragana(parts[1]))
        and hiragana(kana).endswith(hiragana(parts[3]))
        and all(hiragana(inner) in hiragana(kana) for inner in re.findall("[ぁ-ゖ]+", parts[2]))
        and len(kana) > len(parts[1] + parts[3])
        and not re.fullmatch(r"[\d,.]\d|[A-Za-z]{2}", run[-len(base) - 1 :][:2] * (base != run))
    ]


class _Text:
    def __init__(self) -> None:
        self.plain, self.furigana = "", list[Furigana]()

    def annotate(self, lengths: list[int], kana: str) -> None:
        kana = re.sub("[・ ]", "", unicodedata.normalize("NFKC", kana))
        if any(lengths) and re.fullmatch(f"[{KANA}]+", kana):
            self.furigana.append(Furigana(tuple(len(self.plain) - n for n in lengths), len(self.plain), kana))

    def add_ruby(self, content: str) -> None:
        for index, piece in enumerate(pieces := _ANNOTATED.split(_FALLBACK.sub("", content))):
            if index % 3 == 2:
                self.annotate([len(pieces[index - 1].strip())], piece.strip())
            else:
                self.plain += piece.strip()

    def add_with_brackets(self, text: str) -> None:
        end = 0
        for bracket in _BRACKETED.finditer(text):
            self.plain += text[end : bracket.start()] + (bracket[1] or "")
            end, free = bracket.end(), self.furigana[-1].end if self.furigana else 0
            kana = re.sub("[・ ]", "", unicodedata.normalize("NFKC", bracket[2]))
            lengths = [len(bracket[1])] if bracket[1] else _base_lengths(self.plain[free:], kana)
            self.annotate(lengths, kana)
            self.plain += "" if lengths else bracket[0]
        self.plain += text[end:]


def separate(text: str) -> tuple[str, list[Furigana]]:
    """The text without its furigana, and the furigana."""
    separated = _Text()
    for index, part in enumerate(_RUBY.split(text)):
        (separated.add_ruby if index % 2 else separated.add_with_brackets)(part)
    return separated.plain, separated.furigana
