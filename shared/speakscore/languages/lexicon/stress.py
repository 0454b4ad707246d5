"""Which syllables of a word natives may give the main stress."""

import re
from functools import lru_cache

from speakscore.languages.en import Pronunciation, dictionary_entries, without_stress
from speakscore.languages.lexicon.entries import entries

_PREFIX = re.compile("un|mis|non|dis")
_PARTICLE = re.compile("over|under|out|up|down|off")
_MIN_PART_LETTERS = 3


def _levels(entry: str) -> str:
    return re.sub(r"\D", "", entry)


def _is_compound(word: str) -> bool:
    return any(
        (dictionary_entries(word[:cut]) or _PREFIX.fullmatch(word[:cut])) and dictionary_entries(word[cut:])
        for cut in range(2, len(word) - _MIN_PART_LETTERS + 1)
        if cut >= _MIN_PART_LETTERS or _PREFIX.fullmatch(word[:cut])
    )


def _stressed(word: str, levels: str) -> list[int]:
    """The primary stresses, the last one first, and an earlier secondary one that the stress may shift to.

    The shift, as in `afternoon tea`, is usual in compounds and in longer words that end in their stress.
    After a particle, as in `outdoor` and `overflow`, either part may have the stress.
    """
    primary = [syllable for syllable, level in enumerate(levels) if level == "1"]
    if (particle := _PARTICLE.match(word)) and dictionary_entries(word[particle.end() :]):
        return primary[::-1] + [syllable for syllable, level in enumerate(levels) if level == "2"]
    secondary = levels.find("2", 0, primary[0]) if primary else -1
    if secondary < 0:
        return primary[::-1]
    is_far = primary[0] == len(levels) - 1 and primary[0] - secondary >= 2
    return primary[::-1] + [secondary] * (is_far or _is_compound(word))


@lru_cache(20_000)
def main_stresses(word: str, phones: Pronunciation) -> tuple[int, ...]:
    """The stresses of the entries with these phones, and then of the word's others of as many syllables."""
    own = [_levels(entry) for entry in entries(word) if without_stress(entry) == phones]
    if not own:
        return ()
    if len(own[0]) == 1:
        return (0,)
    others = [levels for levels in map(_levels, entries(word)) if len(levels) == len(own[0])]
    return tuple(dict.fromkeys(syllable for levels in own + others for syllable in _stressed(word, levels)))
