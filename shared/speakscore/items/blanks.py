"""Finds an accepted answer in what was said for a blank: the word alone, or the whole sentence."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from speakscore.items.item import BLANK
from speakscore.languages import Language, en
from speakscore.phrases import find_phrases, spoken_words

# What people say around a lone answer without guessing at another.
_LEAD_INS = frozenset(["a", "the", "it", "it's", "is", "i", "think", "answer", "word", "です", "だ", "ます"])


@dataclass(frozen=True)
class Filling:
    accepted: str | None
    among_others: bool = (
        False  # it came with other words, or out of its place, and may be one guess of several
    )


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


def _in_its_place(
    said: list[str], before: list[str], wanted: list[str], after: list[str]
) -> tuple[list[str], int]:
    """What was said between the printed words nearest to the blank, and how many nearer ones were not heard.

    Where most of the sentence is missing, the answer was said alone, and the place holds everything.
    """
    printed, blank = [*before, *wanted, *after], range(len(before), len(before) + len(wanted))
    blocks = SequenceMatcher(None, printed, said, autojunk=False).get_matching_blocks()
    pairs = [(a + n, b + n) for a, b, size in blocks for n in range(size) if a + n not in blank]
    if 2 * len(pairs) < len(before) + len(after):
        return said, 0
    left, start = max((pair for pair in pairs if pair[0] < blank.start), default=(-1, -1))
    right, end = min((pair for pair in pairs if pair[0] >= blank.stop), default=(len(printed), len(said)))
    return said[start + 1 : end], right - left - 1 - len(wanted)


def find_filling(
    text: str, accepted: tuple[str, ...], transcript: str, language: Language, by_sound: int | None = None
) -> Filling:
    """Inflection counts here, unlike for keywords: `go` does not fill the place of `goes`.

    `by_sound` is the answer that the aligner heard. It counts unless the transcript has another form of it.
    """
    before, after = (spoken_words(part, language) for part in BLANK.split(text))
    sentence = [*before, "_", *after]
    said = [word for word in spoken_words(transcript, language) if word not in language.fillers]
    expected = {
        *sentence,
        *_LEAD_INS,
        *(word for answer in accepted for word in spoken_words(answer, language)),
    }
    for answer in accepted:
        wanted = spoken_words(answer, language)
        printed_too = len(said) > len(wanted) and _holds(sentence, wanted, language)
        if _holds(_without_sentence(said, sentence) if printed_too else said, wanted, language):
            place, misheard = _in_its_place(said, before, wanted, after)
            stray = [
                w for w in {*place} - expected if not any(sound_alike(w, own, language) for own in wanted)
            ]
            return Filling(answer, among_others=len(stray) > misheard or not _holds(place, wanted, language))
    if by_sound is None or find_phrases([accepted[by_sound]], transcript, language):
        return Filling(None)
    wanted = spoken_words(accepted[by_sound], language)
    place, misheard = _in_its_place(said, before, wanted, after)
    # What was taken for another word may have been written as two.
    return Filling(accepted[by_sound], among_others=len({*place} - expected) > misheard + len(wanted) + 1)
