"""What the forced alignment says of each word of a Japanese text, and of the sounds between the words."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from speakscore.languages.ja.kana import differ_in_length, kana_of, morae, phones_of
from speakscore.languages.ja.words import ReadableWord
from speakscore.records import Phone, Word

_MAX_PHONE_NATS = 8.0
_SKIPPED_PHONE_NATS = 6.0
_PAUSE_S = 0.25  # between the starts of two phones
_NO_ONSET = ("R", "Q", "N")


@dataclass(frozen=True)
class WordEvidence:
    cost: float  # nats by which the word is less likely than what was heard in its place
    sound: str  # the reading that was aligned; empty for a word that was skipped
    heard: tuple[Phone, ...]

    @property
    def length_cost(self) -> float:
        """The part of the cost that is due to a long vowel, doubled consonant or ん, lost or added."""
        return self.cost if differ_in_length(heard_kana(self.heard), self.sound) else 0.0


def strength(phones: Sequence[Phone]) -> float:
    """How sure the model is that these phones were said: their summed log odds."""
    return sum(min(max(-math.log(1 / phone.peak - 1 + 1e-9), 0), _MAX_PHONE_NATS) for phone in phones)


def heard_kana(phones: Sequence[Phone]) -> str:
    return kana_of([phone.symbol for phone in phones])


def is_pause(before: Phone, after: Phone) -> bool:
    return after.start_s - before.end_s > _PAUSE_S


def utterances(phones: Sequence[Phone]) -> list[Sequence[Phone]]:
    """Split phones at the pauses between them."""
    edges = [0, *(n for n in range(1, len(phones)) if is_pause(phones[n - 1], phones[n])), len(phones)]
    return [phones[start:end] for start, end in pairwise(edges) if end > start]


def _shared_out(words: Sequence[ReadableWord], heard: Sequence[Phone]) -> tuple[list[WordEvidence], int]:
    """Give skipped words, in order, the phones that were heard in their place. Returns how many are used."""
    evidence, start = [], 0
    for index, word in enumerate(words):
        count = len(phones_of(word.pronunciations[0].sound))
        end = min(start + count + (count + 4) * (index == len(words) - 1), len(heard))
        while start < end < len(heard) and (
            heard[end].symbol in _NO_ONSET or heard[end - 1].symbol not in "aiueoRQN"
        ):
            end += 1
        shortest = min(len(phones_of(p.sound)) for p in word.pronunciations)
        evidence.append(WordEvidence(_SKIPPED_PHONE_NATS * shortest, "", tuple(heard[start:end])))
        start = end
    return evidence, start


def word_evidence(
    words: Sequence[ReadableWord], aligned: Sequence[Word], decoded: Sequence[Phone]
) -> tuple[list[WordEvidence], dict[int, Sequence[Phone]]]:
    """The evidence for each word, and the phones that belong to none, by the word that they come before.

    An added long vowel, doubled consonant or ん begins no word, so it counts against the word that it ends.
    """
    starts_s = [phone.start_s for phone in decoded]
    evidence, extra, used = list[WordEvidence](), dict[int, Sequence[Phone]](), 0

    def close_gap(end: int, skipped: Sequence[ReadableWord]) -> None:
        gap = decoded[used:end]
        if (
            evidence
            and gap
            and used
            and gap[0].symbol in _NO_ONSET
            and not is_pause(decoded[used - 1], gap[0])
        ):
            last, following = evidence[-1], decoded[used + 1 : used + 2]
            drawn_out = len(words) > 2 and not any(not is_pause(gap[0], after) for after in following)
            cost = 0 if drawn_out and gap[0].symbol != "N" else strength(gap[:1])
            evidence[-1], gap = replace(last, cost=last.cost + cost, heard=(*last.heard, gap[0])), gap[1:]
        shared, count = _shared_out(skipped, gap)
        evidence.extend(shared)
        if morae(heard_kana(gap[count:])):
            extra[len(evidence)] = gap[count:]

    skipped = list[ReadableWord]()
    for is_aligned, run in groupby(zip(words, aligned, strict=True), lambda pair: bool(pair[1].phones)):
        if not is_aligned:
            skipped = [word for word, _ in run]
            continue
        for _, word in run:
            start, end = (bisect_left(starts_s, time_s - 1e-3) for time_s in (word.start_s, word.end_s))
            close_gap(start, skipped)
            cost = -sum(phone.log_likelihood for phone in word.phones)
            evidence.append(WordEvidence(cost, heard_kana(word.phones), tuple(decoded[start:end])))
            used, skipped = end, []
    close_gap(len(decoded), skipped)
    return evidence, extra
