"""Compares two sequences of Japanese words mora by mora, so that 自己 matches 事故 and とき matches 時."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from rapidfuzz.distance import Levenshtein

from speakscore.languages.ja.kana import LONG, morae, vowel_kana
from speakscore.languages.ja.words import Pronunciation, ReadableWord

_MAX_SEARCHED_WORDS = 60  # where more than this differ in a row, other readings would not mend it
_RUNS_ON = {("オ", "ウ"): "オ", ("エ", "イ"): "エ"}


@dataclass(frozen=True)
class WordMatch:
    """How a word compares with the other sequence."""

    pronunciation: Pronunciation  # the one that fits best
    exact: bool  # each of its morae is there, with nothing between them
    others: tuple[int, ...]  # the indices of the other sequence's words that stand in its place
    unpaired: int  # its morae that nothing stands in the place of


def spelt_out(sounds: Sequence[str]) -> list[str]:
    """The morae of words said together, with each long vowel written twice, wherever the words are split."""
    result, vowel = [], ""
    for mora in chain.from_iterable(map(morae, sounds)):
        result.append(vowel if mora == LONG else _RUNS_ON.get((vowel, mora), mora))
        vowel = vowel_kana(result[-1])
    return result


def is_within(part: str, whole: str) -> bool:
    """Whether some kana's morae occur in a row in others'."""
    return "".join(spelt_out([part])) in "".join(spelt_out([whole]))


def _closest(sides: Sequence[Sequence[ReadableWord]]) -> list[list[Pronunciation]]:
    """The readings that bring two short sequences closest, by coordinate descent."""
    chosen = [[word.pronunciations[0] for word in side] for side in sides]
    if not all(sides) or sum(map(len, sides)) > _MAX_SEARCHED_WORDS:
        return chosen
    for number in (0, 1, 0):
        side, other = chosen[number], spelt_out([p.sound for p in chosen[1 - number]])
        for index, word in enumerate(sides[number]):
            if len(word.pronunciations) > 1:
                trials = ([*side[:index], trial, *side[index + 1 :]] for trial in word.pronunciations)
                distances = [Levenshtein.distance(spelt_out([p.sound for p in t]), other) for t in trials]
                side[index] = word.pronunciations[distances.index(min(distances))]
    return chosen


def _matches(
    chosen: Sequence[Sequence[Pronunciation]], offsets: Sequence[int]
) -> tuple[list[WordMatch], list[WordMatch]]:
    word_of = [[n for n, p in enumerate(side) for _ in morae(p.sound)] for side in chosen]
    pairs = [
        (places, block.tag == "equal")
        for block in Levenshtein.opcodes(*(spelt_out([p.sound for p in side]) for side in chosen))
        for places in zip(
            range(block.src_start, block.src_end), range(block.dest_start, block.dest_end), strict=False
        )
    ]

    def of_side(number: int) -> list[WordMatch]:
        paired = defaultdict[int, list[tuple[int, bool]]](list)
        for places, is_equal in pairs:
            paired[word_of[number][places[number]]].append((places[1 - number], is_equal))
        return [
            WordMatch(
                pronunciation,
                sum(is_equal for _, is_equal in own) == count > 0 and own[-1][0] - own[0][0] == count - 1,
                tuple(dict.fromkeys(offsets[1 - number] + word_of[1 - number][place] for place, _ in own)),
                count - len(own),
            )
            for index, pronunciation in enumerate(chosen[number])
            for own, count in [(paired[index], len(morae(pronunciation.sound)))]
        ]

    return of_side(0), of_side(1)


def match(
    first: Sequence[ReadableWord], second: Sequence[ReadableWord]
) -> tuple[list[WordMatch], list[WordMatch]]:
    """Match each sequence with the other: whole words first, and then the rest by morae."""
    keys = [[word.pronunciations[0].sound for word in side] for side in (first, second)]
    of_first, of_second = list[WordMatch](), list[WordMatch]()
    for start, other_start, size in Levenshtein.opcodes(*keys).as_matching_blocks():
        if size and sum(map(len, keys[0][start : start + size])) < 2 < min(len(first), len(second)):
            continue  # one mora alone may be equal by chance, where the words are split differently
        offsets = len(of_first), len(of_second)
        between = _matches(_closest([first[offsets[0] : start], second[offsets[1] : other_start]]), offsets)
        of_first += between[0]
        of_second += between[1]
        for n in range(size):
            of_first.append(WordMatch(first[start + n].pronunciations[0], True, (other_start + n,), 0))
            of_second.append(WordMatch(second[other_start + n].pronunciations[0], True, (start + n,), 0))
    return of_first, of_second


def overlap(text: Sequence[str], said: Sequence[str]) -> float:
    """The share of the morae said, from 0 to 1, that are also in the text, in runs and in the same order."""
    text_morae, said_morae = spelt_out(text), spelt_out(said)
    blocks = Levenshtein.opcodes(text_morae, said_morae).as_matching_blocks()
    shortest = min(max(len(text_morae) // 4, 1), 3)  # in a long text, shorter runs are equal by chance
    return sum(block.size for block in blocks if block.size >= shortest) / max(len(said_morae), 1)
