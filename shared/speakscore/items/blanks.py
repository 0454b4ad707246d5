"""Finds an accepted answer in what was said for a blank: the word alone, or the whole sentence."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from speakscore.items.item import BLANK
from speakscore.languages import Language, en
from speakscore.languages.phrases import find_phrases, spoken_words

# What people say around a lone answer without guessing at another.
_LEAD_INS = frozenset(["a", "the", "it", "it's", "is", "i", "think", "answer", "word", "です", "だ", "ます"])
_LITTLE_LETTERS = 3
_MAX_ADDED_WORDS = 2  # before or after the sentence


@dataclass(frozen=True)
class Filling:
    accepted: str | None
    # It came with other words, or out of its place, and may be one guess of several.
    among_others: bool = False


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


def _among_others(
    said: list[str], around: list[list[str]], wanted: list[str], accepted: set[str], language: Language
) -> bool:
    """`wanted` is the answer that was found, in the transcript or else by its sounds."""
    (before, after), printed = around, [word for part in around for word in part]
    place, misheard = _in_its_place(said, before, wanted, after)
    if not _holds(said, wanted, language):
        misheard += len(wanted) + 1  # what was taken for another word may have been written as two
    elif not _holds(place, wanted, language):
        return True

    def others(words: list[str], excused: set[str]) -> set[str]:
        return {w for w in {*words} - excused if not any(sound_alike(w, own, language) for own in wanted)}

    # Where the answer is a little word itself, another little word is another guess.
    is_little = all(len(word) <= _LITTLE_LETTERS for word in wanted) and bool(language.joiner)
    excused = {"", *accepted} | (set() if is_little else {*printed, *_LEAD_INS})
    anywhere = others(said, {*accepted, *printed, *_LEAD_INS})
    return (
        len(others(_without_sentence(place, [*before, "_", *after]), excused)) > misheard
        or min(len(anywhere), len(said) - len(printed) - len(wanted)) > _MAX_ADDED_WORDS
        or not set(map(language.stem, anywhere)).isdisjoint(map(language.stem, wanted))
    )


def find_filling(
    text: str, accepted: tuple[str, ...], transcript: str, language: Language, by_sound: int | None = None
) -> Filling:
    """Inflection counts here, unlike for keywords: `go` does not fill the place of `goes`.

    `by_sound` is the answer that the aligner heard. It counts unless the transcript has another form of it.
    """
    around = [spoken_words(part, language) for part in BLANK.split(text)]
    sentence = [*around[0], "_", *around[1]]
    said = [word for word in spoken_words(transcript, language) if word not in language.fillers]
    spoken = {answer: spoken_words(answer, language) for answer in accepted}

    def is_written(wanted: list[str]) -> bool:
        printed_too = len(said) > len(wanted) and _holds(sentence, wanted, language)
        return _holds(_without_sentence(said, sentence) if printed_too else said, wanted, language)

    found = next((answer for answer in accepted if is_written(spoken[answer])), None)
    if (
        found is None
        and by_sound is not None
        and not find_phrases([accepted[by_sound]], transcript, language)
    ):
        found = accepted[by_sound]
    if found is None:
        return Filling(None)
    every = {word for words in spoken.values() for word in words}
    return Filling(found, _among_others(said, around, spoken[found], every, language))
