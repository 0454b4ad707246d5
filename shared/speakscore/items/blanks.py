"""Finds an accepted answer in what was said for a blank: the word alone, or the whole sentence."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from speakscore.items.item import BLANK
from speakscore.languages import Language, en
from speakscore.languages.phrases import find_phrases, spoken_words

# What people say around a lone answer without guessing at another.
_LEAD_INS = frozenset(["a", "the", "it", "it's", "is", "i", "think", "answer", "word"])
_SHORT_WORD_LETTERS = 3
_MAX_ADDED_WORDS = 2  # before or after the sentence


@dataclass(frozen=True)
class Filling:
    accepted: str | None
    # It came with other words, or out of its place, and may be one guess of several.
    among_others: bool = False


def sound_alike(first: str, second: str, language: Language) -> bool:
    """Tell whether two words are homophones. For a lone word, a recogniser cannot choose `two` over `too`."""
    if first == second or language.code != "en":
        return first == second
    # Only usual pronunciations are looked for, because the weak forms of `are` and `or` are equal too.
    first_phones, second_phones = en.pronunciations(first), en.pronunciations(second)
    return first_phones[0] in second_phones or second_phones[0] in first_phones


def texts_sound_alike(first: str, second: str, language: Language) -> bool:
    if language.code == "ja":
        from speakscore.languages.ja.matching import spelt_out
        from speakscore.languages.ja.readings import read_text

        sounds = [spelt_out([w.pronunciations[0].sound for w in read_text(text)]) for text in (first, second)]
        return sounds[0] == sounds[1]
    first_words, second_words = spoken_words(first, language), spoken_words(second, language)
    return len(first_words) == len(second_words) and _contains(first_words, second_words, language)


def _contains(said: list[str], wanted: list[str], language: Language) -> bool:
    return any(
        all(sound_alike(said[start + offset], word, language) for offset, word in enumerate(wanted))
        for start in range(len(said) - len(wanted) + 1)
    )


def _without_sentence(said: list[str], sentence: list[str]) -> list[str]:
    """Blank out the runs of words that only repeat the printed sentence."""
    rest = list(said)
    for start, _, size in SequenceMatcher(None, said, sentence, autojunk=False).get_matching_blocks():
        if size > 1:
            rest[start : start + size] = [""] * size
    return rest


def _words_at_blank(
    said: list[str], before: list[str], wanted: list[str], after: list[str]
) -> tuple[list[str], int]:
    """Return what was said at the blank, and how many printed words next to it were not recognised.

    If most of the sentence is missing, the answer was said alone, and all the words are returned.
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
    """Tell whether `wanted`, the answer that was matched, may be one guess among several."""
    (before, after), printed = around, [word for part in around for word in part]
    at_blank, misrecognised = _words_at_blank(said, before, wanted, after)
    if not _contains(said, wanted, language):
        misrecognised += len(wanted) + 1  # what was taken for another word may have been written as two
    elif not _contains(at_blank, wanted, language):
        return True

    def others(words: list[str], excused: set[str]) -> set[str]:
        return {
            w for w in {*words} - excused if not any(sound_alike(w, target, language) for target in wanted)
        }

    # Where the answer is a short word itself, another short word is another guess.
    is_short = all(len(word) <= _SHORT_WORD_LETTERS for word in wanted)
    excused = {"", *accepted} | (set() if is_short else {*printed, *_LEAD_INS})
    anywhere = others(said, {*accepted, *printed, *_LEAD_INS})
    return (
        len(others(_without_sentence(at_blank, [*before, "_", *after]), excused)) > misrecognised
        or min(len(anywhere), len(said) - len(printed) - len(wanted)) > _MAX_ADDED_WORDS
        or not set(map(language.stem, anywhere)).isdisjoint(map(language.stem, wanted))
    )


def _find_by_kana(text: str, accepted: tuple[str, ...], transcript: str, by_sound: int | None) -> Filling:
    from speakscore.languages.ja.blanks import search

    before, after = BLANK.split(text)
    found = [search(before, answer, after, transcript) for answer in accepted]
    # Of 土曜 and 土曜日, the one that leaves no word over.
    written = sorted(
        (among_others, index) for index, (is_written, among_others) in enumerate(found) if is_written
    )
    index = by_sound if by_sound is not None or not written else written[0][1]
    if index is None:
        return Filling(None)
    return Filling(accepted[index], written[0][0] if written else found[index][1])


def find_filling(
    text: str, accepted: tuple[str, ...], transcript: str, language: Language, by_sound: int | None = None
) -> Filling:
    """Find the accepted answer that a transcript contains, if any.

    Inflection counts here, unlike for keywords: `go` does not match `goes`. `by_sound` is the index of the
    answer that forced alignment chose. In English it counts unless the transcript has another form of it.
    """
    if language.code == "ja":
        return _find_by_kana(text, accepted, transcript, by_sound)
    around = [spoken_words(part, language) for part in BLANK.split(text)]
    sentence = [*around[0], "_", *around[1]]
    said = [word for word in spoken_words(transcript, language) if word not in language.fillers]
    spoken = {answer: spoken_words(answer, language) for answer in accepted}

    def is_written(wanted: list[str]) -> bool:
        printed_too = len(said) > len(wanted) and _contains(sentence, wanted, language)
        return _contains(_without_sentence(said, sentence) if printed_too else said, wanted, language)

    matched = next((answer for answer in accepted if is_written(spoken[answer])), None)
    if (
        matched is None
        and by_sound is not None
        and not find_phrases([accepted[by_sound]], transcript, language)
    ):
        matched = accepted[by_sound]
    if matched is None:
        return Filling(None)
    accepted_words = {word for words in spoken.values() for word in words}
    return Filling(matched, _among_others(said, around, spoken[matched], accepted_words, language))
