"""What feature version 2's miscue classifier sees of a word of the text.

A peak is the highest posterior of a phone in its frames. A rival is what the transcript has in the word's
place. The worst phones count beside the mean, which would hide one wrong syllable in a long word.
"""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean

from rapidfuzz.distance import Levenshtein

from speakscore.languages.en import LANGUAGE, VOWELS
from speakscore.languages.lexicon import in_dictionary, pronunciations
from speakscore.records import FRAME_S, Phone, Word
from speakscore.scoring.word_matching import Comparison, has_duration, mean_peak

_STOPS = frozenset(("P", "T", "K", "B", "D", "G"))
_REDUCED = frozenset(("AH", "IH", "ER"))
_ENDINGS = {"S": "s", "Z": "s", "T": "ed", "D": "ed"}
# Before these, natives often merge an ending with the next word.
_MERGES_WITH = {"s": ("S", "Z", "SH"), "ed": ("T", "D", "DH", "TH", "CH", "JH")}
_WEAK_ENDING_BELOW, _WEAK_WORD_BELOW, _MISSING_BELOW = 0.4, 0.4, 0.05
_LONG_WORD_PHONES = 6
_SYLLABLE_S = 0.25
_CONTEXT_WORDS = 4


def _doubt(phone: Phone) -> float:
    """From 0 for a phone that was plainly heard to about 2 for one that was not."""
    return -math.log(phone.peak + 1e-3) / 3.5


def _doubts(phones: Iterable[Phone]) -> list[float]:
    """The greatest doubt, the mean one, and their sum."""
    doubts = [_doubt(phone) for phone in phones] or [0.0]
    return [max(doubts), fmean(doubts), math.sqrt(max(sum(doubts), 0))]


def _shared_s(timed: Phone | Word, start_s: float, end_s: float) -> float:
    return max(min(timed.end_s, end_s) - max(timed.start_s, start_s), 0)


def _shortfall(phones: Iterable[Phone], within: Word) -> float:
    """The nats by which phones fall short of the likeliest ones, in the time of a word."""
    return sum(
        _shared_s(phone, within.start_s, within.end_s)
        / FRAME_S
        * max(math.log(phone.clarity + 1e-3) - phone.nats, 0)
        for phone in phones
    )


def _ending(word: Word) -> str:
    """`s` or `ed`, if the word was aligned with such an ending."""
    ending = _ENDINGS.get(word.phones[-1].symbol, "") if len(word.phones) > 2 else ""
    return ending if "".join(LANGUAGE.spoken(word.text)).endswith(ending) else ""


def is_doubtful(comparison: Comparison, number: int) -> bool:
    """Whether the transcript lacks the word, or may have it only because Whisper repaired the reading."""
    word = comparison.words[number]
    return (
        not comparison.matches[number].exact
        or mean_peak(word) < _WEAK_WORD_BELOW
        or (word.phones[-1].peak < _WEAK_ENDING_BELOW and bool(_ending(word)))
        or (
            len(word.phones) >= _LONG_WORD_PHONES
            and min(phone.peak for phone in word.phones) < _MISSING_BELOW
        )
    )


def _of_word(word: Word) -> list[float]:
    phones, expected_count = word.phones, len(pronunciations(word.text)[0])
    doubts = [_doubt(phone) for phone in phones] or [2.0]
    return [
        *(math.log(expected_count), expected_count <= 2, in_dictionary(word.text)),
        *(bool(phones), has_duration(word), math.log(word.duration_s / expected_count / FRAME_S + 0.5)),
        fmean([phone.duration_s < 1.5 * FRAME_S for phone in phones] or [1]),
        *(mean_peak(word), *_doubts(phones), doubts[0], doubts[-1], sorted([0, *doubts])[-2]),
        max(map(sum, zip([0, *doubts], doubts, strict=False))) / 2,
        _doubts(phone for phone in phones if phone.symbol in VOWELS - _REDUCED)[0],
        _doubts(phone for phone in phones if phone.symbol not in VOWELS | _STOPS)[0],
        math.log1p(_shortfall(phones, word)) / 2,
    ]


def _of_ending(word: Word, following: Sequence[Phone]) -> list[float]:
    if not (ending := _ending(word)):
        return [0.0] * 9
    last, runs_on = word.phones[-1], bool(following) and following[0].start_s - word.end_s < 3 * FRAME_S
    return [
        *(ending == "s", ending == "ed", _doubt(last) * (ending == "s"), _doubt(last) * (ending == "ed")),
        runs_on and following[0].symbol in _MERGES_WITH[ending],
        runs_on and following[0].symbol not in VOWELS,
        *(
            word.phones[-2].symbol in VOWELS,
            _doubt(word.phones[-2]),
            math.log(last.duration_s / FRAME_S + 0.5),
        ),
    ]


def _of_context(comparison: Comparison, number: int) -> list[float]:
    words, matches = comparison.words, comparison.matches
    nearby = [n for n in range(number - _CONTEXT_WORDS, number + _CONTEXT_WORDS + 1) if 0 <= n < len(words)]
    beside = [n for n in nearby if abs(n - number) == 1]
    touching = [words[n].phones[-(n < number)] for n in beside if words[n].phones]
    own = [comparison.transcript[index] for index in matches[number].transcript_indices]
    return [
        *(3 * comparison.speaker_peak - 2, comparison.borrowed_share(number)),
        *(matches[number].exact, bool(own)),
        math.sqrt(max(1 - own[0].confidence, 0)) if matches[number].exact else 0,
        min(abs(own[0].middle_s - words[number].middle_s), 1) if own else 0,
        fmean([matches[n].exact for n in nearby if n != number] or [1]),
        fmean([matches[n].exact for n in beside] or [1]),
        fmean([has_duration(words[n]) for n in beside] or [1]),
        fmean([mean_peak(words[n]) for n in beside] or [comparison.speaker_peak]),
        _doubts(touching)[0],
    ]


def _of_edges(comparison: Comparison, number: int) -> list[float]:
    """The speech that touches each end of the word and is no other word's, where a wrong syllable ends up."""
    word, indices = comparison.words[number], [index for index, _ in comparison.overlaps[number]]
    if not word.phones or not indices:
        return [0.0] * 4
    near = [
        p for other in comparison.transcript[max(indices[0] - 1, 0) : indices[-1] + 2] for p in other.phones
    ]
    beside = [other for other in comparison.neighbours(number) if other.phones]
    start_s = max([word.start_s - _SYLLABLE_S, *(w.end_s for w in beside if w.end_s <= word.start_s)])
    end_s = min([word.end_s + _SYLLABLE_S, *(w.start_s for w in beside if w.start_s >= word.end_s)])
    before, after = (
        sum(_shared_s(phone, *edges_s) * phone.peak for phone in near) / _SYLLABLE_S
        for edges_s in ((start_s, word.start_s), (word.end_s, end_s))
    )
    return [before, after, before * _doubt(word.phones[0]), after * _doubt(word.phones[-1])]


def _of_rivals(word: Word, rivals: Sequence[Word]) -> list[float]:
    """How the rivals fit, above all in the phones in which they differ from the word."""
    if not (theirs := [phone for rival in rivals for phone in rival.phones]):
        return [0.0] * 22
    ways, their_symbols = pronunciations(word.text), tuple(phone.symbol for phone in theirs)
    blocks = Levenshtein.opcodes([phone.symbol for phone in word.phones], their_symbols)
    only_own = [p for b in blocks if b.tag != "equal" for p in word.phones[b.src_start : b.src_end]]
    only_theirs = [p for b in blocks if b.tag != "equal" for p in theirs[b.dest_start : b.dest_end]]
    distance = min(Levenshtein.distance(way, their_symbols) for way in ways)
    shared_s = sum(_shared_s(rival, word.start_s, word.end_s) for rival in rivals)
    rival_s = sum(rival.duration_s for rival in rivals)
    lead = sum(_shortfall(word.phones, rival) - _shortfall(rival.phones, word) for rival in rivals)
    confidences = [rival.confidence for rival in rivals]
    return [
        *(1, len(rivals) > 1, all(in_dictionary(rival.text) for rival in rivals)),
        *(max(confidences), min(confidences), fmean(phone.peak for phone in theirs), math.asinh(lead) / 2),
        *(shared_s / rival_s, shared_s / max(word.duration_s, FRAME_S), min(rival_s - shared_s, 0.5) * 3),
        *(math.log1p(distance), distance / max(len(ways[0]), len(theirs))),
        any(len(theirs) < len(way) and way[: len(theirs)] == their_symbols for way in ways),
        all(phone.symbol in VOWELS for phone in only_own + only_theirs),
        *(*_doubts(only_own), *_doubts(only_theirs)),
        *(math.log1p(len(only_own)), math.log1p(sum(phone.peak for phone in only_theirs))),
    ]


def word_features(comparison: Comparison, number: int) -> list[float]:
    word, following = comparison.words[number], comparison.words[number + 1 : number + 2]
    return [
        *_of_word(word),
        *_of_ending(word, following[0].phones if following else ()),
        *_of_context(comparison, number),
        *_of_edges(comparison, number),
        *_of_rivals(word, [comparison.transcript[index] for index in comparison.rivals(number)]),
    ]
