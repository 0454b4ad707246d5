"""Pairs the words of a given text with those of the transcript, by their sounds and by their times."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np
from rapidfuzz.distance import Levenshtein

from speakscore.languages import Language
from speakscore.languages.en import written_pronunciations
from speakscore.records import Word

_SQUEEZED_PHONE_S = 0.035
_MIN_WORD_S = 0.13
_MAX_DISTANCE_S = 2.0  # speech further than this from a skipped word was not said in its place


@dataclass(frozen=True)
class Match:
    """How a word of the text compares with the transcript."""

    exact: bool = False
    transcript_indices: tuple[int, ...] = ()  # of the transcript's words that stand in its place


def comparison_units(words: Sequence[str], language: Language) -> tuple[list[str], list[int]]:
    """The units in which words are compared, and the index of the word that each unit comes from.

    English is compared in phones, so that `two` matches `too` and `ice-cream` matches `ice cream`. Where
    words have no spaces between them, two texts may be split differently, so characters are compared.
    """
    pieces: list[Sequence[str]]
    if language.code == "en":
        pieces = [written_pronunciations(word)[0] for word in words]
    else:
        pieces = [
            language.spoken(word) if language.joiner else "".join(language.spoken(word)) for word in words
        ]
    return [unit for piece in pieces for unit in piece], [i for i, piece in enumerate(pieces) for _ in piece]


def match_words(texts: Sequence[str], transcript: Sequence[Word], language: Language) -> list[Match]:
    """Match each word of the text with the transcript: whole words first, then the rest in smaller units."""
    keys = [
        [" ".join(comparison_units([word], language)[0]) for word in side]
        for side in (texts, [w.text for w in transcript])
    ]
    matches = [Match()] * len(texts)
    text_end, transcript_end = 0, 0
    for start, transcript_start, size in Levenshtein.opcodes(*keys).as_matching_blocks():
        text_units, text_word_of = comparison_units(texts[text_end:start], language)
        transcript_units, transcript_word_of = comparison_units(
            [word.text for word in transcript[transcript_end:transcript_start]], language
        )
        equal: dict[int, int] = {}
        paired: dict[int, list[int]] = {}
        for block in Levenshtein.opcodes(text_units, transcript_units):
            if block.tag in ("equal", "replace"):
                for a, b in zip(
                    text_word_of[block.src_start : block.src_end],
                    transcript_word_of[block.dest_start :],
                    strict=False,
                ):
                    paired.setdefault(a, []).append(b)
                    equal[a] = equal.get(a, 0) + (block.tag == "equal")
        for index, others in paired.items():
            # A word of the transcript is one word's at most, unless it is several written as one.
            exact = equal[index] == text_word_of.count(index) and all(
                sum(indices.count(other) for indices in paired.values()) == transcript_word_of.count(other)
                for other in others
            )
            matches[text_end + index] = Match(
                exact, tuple(transcript_end + other for other in dict.fromkeys(others))
            )
        for offset in range(size):
            matches[start + offset] = Match(True, (transcript_start + offset,))
        text_end, transcript_end = start + size, transcript_start + size
    return matches


def overlapping(words: Sequence[Word], others: Sequence[Word]) -> list[list[tuple[int, float]]]:
    """For each word, the index of each of `others` that overlaps it in time, and the overlap in seconds."""
    firsts = np.searchsorted([other.end_s for other in others], [word.start_s for word in words], "right")
    lasts = np.searchsorted([other.start_s for other in others], [word.end_s for word in words])
    return [
        [
            (i, min(word.end_s, others[i].end_s) - max(word.start_s, others[i].start_s))
            for i in range(first, last)
        ]
        for word, first, last in zip(words, firsts, lasts, strict=True)
    ]


def has_duration(word: Word) -> bool:
    """Whether an aligned word is long enough to have been said.

    The aligner may squeeze an unspoken word into the edge of its neighbour rather than skip it.
    """
    return word.duration_s > _SQUEEZED_PHONE_S * len(word.phones) + 0.01


def mean_peak(word: Word) -> float:
    return sum(phone.peak for phone in word.phones) / max(len(word.phones), 1)


def _expected_intervals(text_words: Sequence[Word]) -> list[Word]:
    """Each word with the time where it belongs: its own, or if unspoken, the gap between its neighbours."""
    starts_s = np.maximum.accumulate([word.end_s if has_duration(word) else 0.0 for word in text_words])
    ends_s = np.minimum.accumulate([w.start_s if has_duration(w) else np.inf for w in text_words[::-1]])[::-1]
    return [
        word
        if has_duration(word)
        else Word(
            word.text, max(start_s, word.start_s - _MAX_DISTANCE_S), min(end_s, word.end_s + _MAX_DISTANCE_S)
        )
        for word, start_s, end_s in zip(text_words, starts_s, ends_s, strict=True)
    ]


@dataclass(frozen=True)
class Comparison:
    """An aligned text beside the transcript. Methods take the index of a word of the text."""

    words: Sequence[Word]
    transcript: Sequence[Word]
    matches: Sequence[Match]
    overlaps: Sequence[Sequence[tuple[int, float]]]  # of the time where each word belongs, as `overlapping`
    matched: frozenset[int]  # the transcript's words that match a word of the text exactly

    @classmethod
    def of(cls, words: Sequence[Word], transcript: Sequence[Word], language: Language) -> "Comparison":
        matches = match_words([word.text for word in words], transcript, language)
        matched = frozenset(index for match in matches if match.exact for index in match.transcript_indices)
        return cls(words, transcript, matches, overlapping(_expected_intervals(words), transcript), matched)

    def rivals(self, number: int) -> list[int]:
        """Of the transcript's words that overlap the word's place, those that match no word of the text."""
        min_overlap_s = 0 if has_duration(self.words[number]) else _MIN_WORD_S
        return [
            i for i, seconds in self.overlaps[number] if seconds > min_overlap_s and i not in self.matched
        ]

    def borrowed_share(self, number: int, also_taken: Collection[int] = ()) -> float:
        """The share of the word's time in which, by the transcript, another word of the text was said."""
        word, match = self.words[number], self.matches[number]
        own = match.transcript_indices if match.exact else ()
        borrowed_s = sum(
            seconds
            for index, seconds in self.overlaps[number]
            if (index in self.matched or index in also_taken) and index not in own
        )
        return borrowed_s / word.duration_s if has_duration(word) else 0.0

    def neighbours(self, number: int) -> list[Word]:
        return [*self.words[max(number - 1, 0) : number], *self.words[number + 1 : number + 2]]

    @cached_property
    def speaker_peak(self) -> float:
        """How clearly the speaker's sounds are heard on the whole."""
        return fmean([mean_peak(word) for word in self.transcript if word.phones] or [0])
