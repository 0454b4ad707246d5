"""A spoken word's entries: phones with spaces between them, and a stress digit on each vowel.

They are CMUdict's, amended by `amendments.txt`, or else guessed, and then the same in other native accents.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from pathlib import Path

from speakscore.languages.en import VOWELS, dictionary_entries, without_stress
from speakscore.languages.lexicon.accents import british, with_cot_caught_merger
from speakscore.languages.lexicon.letter_to_sound import guesses
from speakscore.languages.normalisation.spelling import american

_SIBILANTS = ("S", "Z", "SH", "ZH", "CH", "JH")
_VOICELESS = ("P", "T", "K", "F", "TH", "S", "SH", "CH")
_ENDINGS = {"ing": "IH0 NG", "ly": "L IY0", "ness": "N AH0 S", "less": "L AH0 S"}
_MIN_STEM_LETTERS = 4  # or a name such as "Ames" would be a plural
_MAX_GUESSED_LETTERS = 60


@cache
def _amendments() -> dict[str, dict[str, list[str]]]:
    """For each sign of `amendments.txt`, each word's entries."""
    by_sign: dict[str, dict[str, list[str]]] = {"=": {}, "+": {}, "~": {}}
    for line in Path(__file__).with_name("amendments.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            word, sign, listing = line.split(" ", 2)
            by_sign[sign][word] = listing.split(", ")
    return by_sign


def _with_ending(entry: str, ending: str) -> str:
    last = entry.rpartition(" ")[2]
    if ending == "s":
        return entry + (" IH0 Z" if last in _SIBILANTS else " S" if last in _VOICELESS else " Z")
    if ending == "ed":
        return entry + (" IH0 D" if last in ("T", "D") else " T" if last in _VOICELESS else " D")
    return f"{entry} {_ENDINGS[ending]}".replace("L L", "L")


def _stems(word: str) -> Iterator[tuple[str, str]]:
    """Each stem and ending that the word's spelling could be made of."""
    if word.endswith("'s"):
        yield word[:-2], "s"
    for ending in ("s", "ed", *_ENDINGS):
        stem = word.removesuffix(ending)
        if ending == "s":
            spellings = [stem, re.sub("ie$", "y", stem), re.sub("(?<=[sxzho])e$", "", stem)]
        else:
            with_e = [stem + "e"] * (ending in ("ed", "ing"))
            spellings = [*with_e, stem, re.sub("i$", "y", stem), re.sub(r"(.)\1$", r"\1", stem)]
        if stem != word and not (ending == "s" and stem.endswith(("s", "'"))):
            yield from ((spelling, ending) for spelling in spellings if len(spelling) >= _MIN_STEM_LETTERS)


def _inflected(word: str, look_up: Callable[[str], list[str] | None]) -> list[str]:
    """The entries of the first stem that has any, with the word's ending."""
    for stem, ending in _stems(word):
        if stem_entries := look_up(stem):
            return [_with_ending(entry, ending) for entry in stem_entries]
    return []


def _from_cmudict(word: str) -> list[str]:
    """CMUdict's entries, less those that only drop final consonants, which is an error to be heard.

    Natives drop the last sound of `don't` even in careful speech.
    """
    found = dictionary_entries(word)
    if not found or word.endswith("n't"):
        return found
    usual = without_stress(found[0])
    shortened = {usual[:end] for end in range(1, len(usual)) if VOWELS.isdisjoint(usual[end:])}
    return [entry for entry in found if without_stress(entry) not in shortened]


def headword(word: str) -> list[str]:
    """The word's own American entries, in either spelling."""
    return _amendments()["="].get(word) or _from_cmudict(american(word) or word)


def listed(word: str) -> list[str]:
    """The word's American entries, or its stem's with its ending. There are none for an unknown word."""
    return headword(word) or _inflected(word, headword)


def _guessed(word: str) -> list[str]:
    """The entries of an unknown word. A few letters without a vowel are said by their names."""
    if word.endswith("'s"):
        return [_with_ending(entry, "s") for entry in _guessed(word[:-2])]
    if re.fullmatch("[b-df-hj-np-tv-xz]{1,5}", word):
        return [" ".join(listed(letter)[0] for letter in word)]
    return [entry for entry in guesses(word[:_MAX_GUESSED_LETTERS]) if entry] or ["AH0"]


@lru_cache(20_000)
def entries(word: str) -> list[str]:
    """All the word's entries: American, the usual one first, then British, and then its weak forms."""
    added, weak = _amendments()["+"], _amendments()["~"]
    full = listed(word) or _guessed(word)
    others = added.get(word) or _inflected(word, added.get)
    in_british = [way for entry in (*full, *others) for way in british(word, entry)]
    merged = map(with_cot_caught_merger, full[:1])
    return list(dict.fromkeys([*full, *others, *in_british, *merged, *weak.get(word, [])]))
