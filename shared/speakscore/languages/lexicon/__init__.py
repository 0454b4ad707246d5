"""The English lexicon of feature version 2: how natives say a written word, and where they stress it."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from speakscore.languages.en import Pronunciation, readings, without_stress, written_pronunciations
from speakscore.languages.lexicon.accents import british
from speakscore.languages.lexicon.entries import entries, listed
from speakscore.languages.lexicon.stress import main_stresses

Lexicon = Callable[[str], list[Pronunciation]]  # from a written word


@lru_cache(20_000)
def _spoken_pronunciations(spoken_word: str) -> list[Pronunciation]:
    return [without_stress(entry) for entry in entries(spoken_word)]


def _run_together(spoken_words: Sequence[str]) -> list[Pronunciation]:
    """Several words in an American accent, and in a British one."""
    usual = [entries(word)[0] for word in spoken_words]
    in_british = [british(word, entry)[0] for word, entry in zip(spoken_words, usual, strict=True)]
    return [without_stress(" ".join(accent)) for accent in (usual, in_british)]


@lru_cache(20_000)
def pronunciations(written_word: str) -> list[Pronunciation]:
    """The pronunciations of a written word, which may be several spoken words. The usual one is first."""
    variants: list[Pronunciation] = []
    for reading in readings(written_word):
        variants += _spoken_pronunciations(reading[0]) if len(reading) == 1 else _run_together(reading)
    return [phones for phones in dict.fromkeys(variants) if phones] or [("AH",)]


def lexicon_of(feature_version: int) -> Lexicon:
    return written_pronunciations if feature_version == 1 else pronunciations


def in_dictionary(written_word: str) -> bool:
    """Whether the word's pronunciation is known, from itself or from its stem, and not guessed."""
    spoken_words = readings(written_word)[0]
    return bool(spoken_words) and all(map(listed, spoken_words))


def stressed_syllables(written_word: str, phones: Sequence[str]) -> tuple[int, ...]:
    """The syllables, counted from 0, that may carry the main stress of a pronunciation, the usual one first.

    There are none for a guessed word, for several spoken words, and for phones that are not the word's.
    """
    for reading in readings(written_word):
        if (
            len(reading) == 1
            and listed(reading[0])
            and (syllables := main_stresses(reading[0], tuple(phones)))
        ):
            return syllables
    return ()
