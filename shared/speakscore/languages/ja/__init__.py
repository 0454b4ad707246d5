"""Japanese: words are UniDic's short units, found by MeCab, and syllables are morae."""

import re
import unicodedata
from functools import lru_cache
from os.path import commonprefix

from speakscore.languages.ja.morphemes import Morpheme, analyse
from speakscore.languages.ja.numbers import cardinal

_MORA = re.compile(
    "(?![ァィゥェォャュョヮぁぃぅぇぉゃゅょゎ])[ァ-ヴぁ-ゔー]"
)  # small kana join the one before
_KANJI = re.compile("[一-鿿々]")
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_OPENING = "「『（(【［〈《“‘"
_GRAMMATICAL = ("助詞", "助動詞", "接続詞")
# Out of context MeCab takes these endings for verbs and interjections.
_ENDING_WORDS = frozenset({"て", "ん", "まし", "う", "たら", "れ", "られ", "でし", "ね", "よ", "な", "お"})
_FILLER = re.compile("え[えー]*っ?とー?|え[えー]+|あー+|[あそ]の[ーう]|うー+ん|んー+")
_INFLECTED = ("動詞", "形容詞")
_ENDINGS = ("ます", "た", "だ", "ない", "ば", "")


def _in_kanji(number: re.Match[str]) -> str:
    digits = number[0].replace(",", "")
    whole, _, part = digits.partition(".")
    if len(whole) > 16 or (whole.startswith("0") and len(whole) > 1):
        return "".join(cardinal(int(digit)) for digit in whole + part)
    decimals = "".join(cardinal(int(digit)) for digit in part)
    return cardinal(int(whole)) + (f"点{decimals}" if part else "")


def _bare(word: str) -> str:
    plain = _NUMBER.sub(_in_kanji, unicodedata.normalize("NFKC", word).casefold()).replace("%", "パーセント")
    return "".join(filter(str.isalnum, plain))


@lru_cache(20_000)
def _morphemes(word: str) -> tuple[Morpheme, ...]:
    """Analyse one word. Alone, the 読み of 読みます is taken for a noun, so endings are tried on it."""
    bare = _bare(word)
    if bare in _ENDING_WORDS:
        return (Morpheme(bare, "", _GRAMMATICAL[0], bare, bare, bare),)
    # UniDic prefers the formal reading, watakushi.
    alone = [m._replace(pronunciation="ワタシ") if m.written == "私" else m for m in analyse(bare)]
    if not alone or (len(alone) == 1 and alone[0].part_of_speech in _GRAMMATICAL and bare != "し"):
        return tuple(alone)
    for ending in _ENDINGS:
        first = analyse(bare + ending)[0]
        if first.written == bare and first.part_of_speech in _INFLECTED:
            return (first,)
    return tuple(alone)


def _standard_spelling(morpheme: Morpheme) -> str:
    """Normalise a spelling, but not its inflection: わかり and 分かり are one, as are りんご and 林檎."""
    if not morpheme.lemma or morpheme.part_of_speech in _GRAMMATICAL:
        return morpheme.written
    if morpheme.written == morpheme.written_base:
        return morpheme.lemma
    shared = len(commonprefix([morpheme.written, morpheme.written_base]))  # noqa: RUF071
    ending = morpheme.written_base[shared:]
    if not shared or not morpheme.lemma.endswith(ending):
        return morpheme.written
    return morpheme.lemma.removesuffix(ending) + morpheme.written[shared:]


def _morae(morpheme: Morpheme) -> int:
    if counted := len(_MORA.findall(morpheme.pronunciation)):
        return counted
    # Outside the dictionary: kana are read as written, a kanji has about two morae and a letter about one.
    written = morpheme.written
    return len(_MORA.findall(written)) + 2 * len(_KANJI.findall(written)) + sum(map(str.isascii, written))


def _continues(word: str, piece: str) -> bool:
    """Whether a piece belongs to the word before it. MeCab cuts 2,500 in three, and some fillers in two."""
    in_number = piece[0].isdecimal() and re.search(r"\d[,.]?\Z", word)
    return bool(in_number or _FILLER.fullmatch(word + piece))


class Japanese:
    code = "ja"
    joiner = ""
    fillers = frozenset({"えー"})  # `spoken` gives this for all of them

    def split(self, text: str) -> list[str]:
        words: list[str] = []
        waiting = ""
        for morpheme in analyse(text):
            written = morpheme.written
            if not written.strip():
                continue
            if _bare(written):
                if words and not waiting and not morpheme.space_before and _continues(words[-1], written):
                    words[-1] += written
                else:
                    words.append(waiting + written)
                waiting = ""
            elif waiting or not words or written[0] in _OPENING:
                waiting += written
            else:
                words[-1] += written
        return [*words[:-1], words[-1] + waiting] if words else []

    def is_filler(self, word: str) -> bool:
        return bool(_FILLER.fullmatch(_bare(word)))

    def spoken(self, word: str) -> list[str]:
        if self.is_filler(word):
            return list(self.fillers)
        return [_standard_spelling(morpheme) for morpheme in _morphemes(word)]

    def stem(self, spoken_word: str) -> str:
        return "".join(morpheme.lemma or morpheme.written for morpheme in _morphemes(spoken_word))

    def syllables(self, word: str) -> int:
        return max(1, sum(map(_morae, _morphemes(word))))


LANGUAGE = Japanese()
