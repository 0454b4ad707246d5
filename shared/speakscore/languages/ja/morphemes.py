"""Morphological analysis by MeCab, with the UniDic dictionary."""

import mmap
import re
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import fugashi
import unidic_lite

_TAGGER_LOCK = Lock()  # a tagger has one lattice, and the API calls from several threads
_N_BEST = 40
_LOANWORD_SOURCE = re.compile(rb"-([A-Za-z]+),")


class Morpheme(NamedTuple):
    written: str
    space_before: str
    part_of_speech: str
    lemma: str  # empty for a word outside the dictionary
    written_base: str  # the dictionary form in this word's own spelling
    pronunciation: str  # in katakana: the particle は is ワ, and 学校 is ガッコー
    kana: str = ""  # in katakana, as it is spelt: ハ and ガッコウ
    subclass: str = ""  # of the part of speech, such as 数詞 or 固有名詞


@cache
def _tagger() -> fugashi.Tagger:
    # Named outright, since fugashi would prefer the full UniDic, which splits some words otherwise.
    return fugashi.Tagger(f'-r "{unidic_lite.DICDIR}/mecabrc" -d "{unidic_lite.DICDIR}"')


def _morpheme(node: Any) -> Morpheme:
    feature = node.feature
    return Morpheme(
        node.surface,
        node.white_space,
        feature.pos1,
        (feature.lemma or "").partition("-")[0],  # a loanword's lemma ends with its source
        feature.orthBase or "",
        feature.pron or "",
        feature.kana or "",
        feature.pos2,
    )


def analyse(text: str) -> list[Morpheme]:
    with _TAGGER_LOCK:
        return list(map(_morpheme, _tagger()(text.replace("\0", " "))))


@lru_cache(20_000)
def entries(written: str) -> tuple[Morpheme, ...]:
    """The dictionary's entries that are written so, the likeliest first."""
    with _TAGGER_LOCK:
        paths = _tagger().nbestToNodeList(written, _N_BEST)
        return tuple(_morpheme(path[0]) for path in paths if len(path) == 1 and path[0].feature.pron)


@cache
def loanwords() -> dict[str, list[str]]:
    """The katakana for each lower-case foreign word that UniDic names as a source, as in `ネット-net`.

    MeCab looks up by spelling only, so the lemmas are read from the dictionary's file.
    """
    by_source: dict[str, list[str]] = {}
    with (
        Path(unidic_lite.DICDIR, "sys.dic").open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        for source in _LOANWORD_SOURCE.finditer(data):
            before = data[max(0, source.start() - 90) : source.start()]
            lemma = before.rpartition(b",")[2].decode(errors="replace")
            known = by_source.setdefault(source[1].decode().lower(), [])
            if re.fullmatch("[ァ-ヴー]+", lemma) and lemma not in known:
                known.append(lemma)
    return by_source
