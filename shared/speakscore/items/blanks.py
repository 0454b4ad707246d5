"""Finds an accepted answer in what was said for a blank: the word alone, or the whole sentence."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from speakscore.items.item import BLANK
from speakscore.languages import Language, en
from speakscore.phrases import find_phrases, spoken_words

_MAX_STRAY_WORDS = 2


@dataclass(frozen=True)
class Filling:
    accepted: str | None
    among_others: bool = False  # it came with enough other words to be one guess of several


def sound_alike(first: str, second: str, language: Language) -> bool:
    """A recogniser that hears one word alone cannot know whether to write `two` or `too`."""
    if first == second or language.code != "en":
        return first == second
    # Only usual pronunciations are looked for, because the weak forms of `are` and `or` are equal too.
    ours, theirs = en.pronunciations(first), en.pronunciations(second)
    return ours[0] in theirs or theirs[0] in ours


def _holds(said: list[str], wanted: list[str], language: Language) -> bool:
    return any(
        all(sound_alike(said[start + offset], word, language) for offset, word in enumerate(wanted))
        for start in range(len(said) - len(wanted) + 1)
    )


def _without_sentence(said: list[str], sentence: list[str]) -> list[str]:
    """Blanks out the stretches that only repeat the printed words."""
    rest = list(said)
    for start, _, size in SequenceMatcher(None, said, sentence, autojunk=False).get_matching_blocks():
        if size > 1:
            rest[start : start + size] = [""] * size
    return rest


def find_filling(
    text: str, accepted: tuple[str, ...], transcript: str, language: Language, by_sound: int | None = None
) -> Filling:
    """Inflection counts here, unlike for keywords: `go` does not fill the place of `goes`.

    `by_sound` is the answer that the aligner heard. It counts unless the transcript has another form of it.
    """
    before, after = (spoken_words(part, language) for part in BLANK.split(text))
    sentence = [*before, "_", *after]
    said = [word for word in spoken_words(transcript, language) if word not in language.fillers]
    for answer in accepted:
        wanted = spoken_words(answer, language)
        printed_too = len(said) > len(wanted) and _holds(sentence, wanted, language)
        if _holds(_without_sentence(said, sentence) if printed_too else said, wanted, language):
            printed = sum(word in sentence for word in said)
            stray = len({*said} - {*sentence, *wanted})
            return Filling(answer, among_others=stray > max(_MAX_STRAY_WORDS, printed))
    if by_sound is None or find_phrases([accepted[by_sound]], transcript, language):
        return Filling(None)
    return Filling(accepted[by_sound])
