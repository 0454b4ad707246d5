"""Finds what fills a blank in a Japanese transcript, by its kana."""

from collections.abc import Sequence

from speakscore.languages.ja import LANGUAGE
from speakscore.languages.ja.kana import morae
from speakscore.languages.ja.matching import WordMatch, match
from speakscore.languages.ja.readings import read_text
from speakscore.languages.ja.words import ReadableWord

# What people say around a lone answer without guessing at another.
_LEAD_INS = frozenset({"です", "だ", "答え", "は", "と", "思い", "ます", "か", "な", "ね"})
_MAX_ADDED_MORAE = 4  # elsewhere in the sentence


def _mora_count(matches: Sequence[WordMatch]) -> int:
    return sum(len(morae(matched.pronunciation.sound)) for matched in matches)


def _is_lead_in(word: ReadableWord) -> bool:
    return _LEAD_INS.issuperset(LANGUAGE.spoken(word.text))


def search(before: str, filling: str, after: str, transcript: str) -> tuple[bool, bool]:
    """Whether the filling was said, alone or in its place, and whether other words came with it."""
    said = [word for word in read_text(transcript) if not LANGUAGE.is_filler(word.text)]
    words, start = read_text(filling), len(read_text(before))
    of_text, of_said = match([*read_text(before), *words, *read_text(after)], said)
    own, printed = of_text[start : start + len(words)], of_text[:start] + of_text[start + len(words) :]
    recognised = _mora_count([matched for matched in printed if matched.exact])
    in_sentence = bool(printed) and 2 * recognised >= _mora_count(printed)
    if not in_sentence:
        own, of_said = match(words, said)
    places = sorted({index for matched in own for index in matched.others})
    # Its morae may lie by chance inside a longer word.
    is_written = all(matched.exact for matched in own) and not any(of_said[n].unpaired for n in places)
    added = [
        index
        for index, (word, matched) in enumerate(zip(said, of_said, strict=True))
        if not matched.others and (in_sentence or not _is_lead_in(word))
    ]
    beside = bool(places) and any(index in (places[0] - 1, places[-1] + 1) for index in added)
    many = _mora_count([of_said[index] for index in added]) > _MAX_ADDED_MORAE * in_sentence
    return is_written, many or (beside and is_written)
