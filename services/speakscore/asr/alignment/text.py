"""Aligns a given text window by window, and finds in which of their ways its words were read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import Levenshtein

from speakscore.asr.alignment.repeats import without_repeats
from speakscore.asr.alignment.window import Posteriorgram
from speakscore.languages.en import LANGUAGE, Pronunciation, written_pronunciations
from speakscore.languages.lexicon import Lexicon
from speakscore.languages.normalisation.text import written_words
from speakscore.records import Word

_SLACK_WORDS = 20  # how far past the transcript's estimate a window's part of the text may end
_MAX_WINDOW_WORDS = 600
_MAX_WINDOW_STATES = 20_000  # phones of all pronunciations, which bounds the memory of a Viterbi search
_OR = "\n"  # between the ways to say a word, where they go to the aligner as one


def _expected_ends(text_phones: Sequence[Pronunciation], transcripts: Sequence[Sequence[Word]]) -> list[int]:
    """How many words of the text have been said by the end of each window, going by the transcript."""
    transcript_phones = [
        [phone for word in words for phone in written_pronunciations(word.text)[0]] for words in transcripts
    ]
    blocks = Levenshtein.opcodes(
        [p for phones in transcript_phones for p in phones], [p for phones in text_phones for p in phones]
    )
    matches = [(0, 0)] + [
        (b.src_end, b.dest_end) for b in blocks if b.tag == "equal" and b.src_end - b.src_start > 2
    ]
    positions = np.interp(np.cumsum([len(phones) for phones in transcript_phones]), *np.transpose(matches))
    return np.searchsorted(np.cumsum([len(phones) for phones in text_phones]), positions, "right").tolist()


def _align_words(
    texts: Sequence[str],
    posteriorgrams: Sequence[Posteriorgram],
    transcripts: Sequence[Sequence[Word]],
    feature_version: int,
) -> tuple[list[list[Word]], float]:
    """Align a text in time linear in its length. Returns each window's words and the total score."""
    pronunciations = list(map(posteriorgrams[0].lexicon, texts))
    states = np.cumsum([0, *(sum(map(len, ways)) for ways in pronunciations)])
    expected_ends = _expected_ends([ways[0] for ways in pronunciations], transcripts)
    words_by_window, total, done = [], 0.0, 0
    for number, posteriorgram in enumerate(posteriorgrams):
        is_last = number == len(posteriorgrams) - 1
        required_end = len(texts) if is_last else max(done, expected_ends[number])
        affordable = min(
            done + _MAX_WINDOW_WORDS, int(np.searchsorted(states, states[done] + _MAX_WINDOW_STATES))
        )
        end = min(required_end + _SLACK_WORDS, affordable)
        if feature_version > 1 and not is_last:
            ahead = texts[done : min(max(done, expected_ends[number + 1]) + _SLACK_WORDS, affordable)]
            end = required_end = done + posteriorgram.count_said(ahead, posteriorgrams[number + 1])
        words, score = posteriorgram.align(texts[done:end], required_end - done)
        aligned_count = max((index + 1 for index, word in enumerate(words) if word.phones), default=0)
        if is_last:
            time_s = words[-1].end_s if words else 0.0
            words += [Word(text, time_s, time_s, 0.0) for text in texts[end:]]
        else:
            words = words[:aligned_count]
        words_by_window.append(words)
        total, done = total + score, done + len(words)
    return words_by_window, total


@lru_cache(2000)
def _ways_by_sound(ways: str, lexicon: Lexicon) -> dict[Pronunciation, str]:
    """Each way's phones. Several words are there twice: run together, and with pauses between them."""
    by_sound: dict[Pronunciation, str] = {}
    for way in ways.split(_OR):
        first, *others = map(lexicon, way.split())
        for start in first:
            for pause in ((), ("silence",)):
                by_sound.setdefault((*start, *(p for word in others for p in (*pause, *word[0]))), way)
    return by_sound


def _as_read(
    text: str,
    posteriorgrams: Sequence[Posteriorgram],
    transcripts: Sequence[Sequence[Word]],
    feature_version: int,
) -> list[tuple[str, list[str]]]:
    """Each written word of the text, and the spoken words of the way to read it that fits the sounds best."""
    words, lexicon = written_words(text, feature_version), posteriorgrams[0].lexicon
    parts = [ways for word in words for ways in word.parts]
    chosen = [ways[0] for ways in parts]
    if any(len(ways) > 1 for ways in parts):
        choosing = [
            replace(p, lexicon=lambda ways: list(_ways_by_sound(ways, lexicon))) for p in posteriorgrams
        ]
        by_window, _ = _align_words(list(map(_OR.join, parts)), choosing, transcripts, feature_version)
        aligned = (word for window_words in by_window for word in window_words)
        for index, word in enumerate(aligned):
            if word.phones:
                chosen[index] = _ways_by_sound(word.text, lexicon)[
                    tuple(phone.symbol for phone in word.phones)
                ]
    ways = iter(chosen)
    return [(word.text, [said for _ in word.parts for said in next(ways).split()]) for word in words]


@dataclass(frozen=True)
class AlignedText:
    words_by_window: list[list[Word]]
    score: float
    written: tuple[tuple[str, int], ...]  # as in `TextAlignment`


def align_text(
    text: str,
    posteriorgrams: Sequence[Posteriorgram],
    transcripts: Sequence[Sequence[Word]],
    feature_version: int,
    normalise: bool,
) -> AlignedText:
    """Align a text. With `normalise`, its numbers and abbreviations are aligned as they were read."""
    if feature_version > 1:
        posteriorgrams, transcripts = without_repeats(text, posteriorgrams, transcripts)
    heard = posteriorgrams, transcripts, feature_version
    if not normalise:
        return AlignedText(*_align_words(LANGUAGE.split(text), *heard), ())
    read = _as_read(text, *heard)
    written = tuple((word, len(said)) for word, said in read)
    return AlignedText(*_align_words([word for _, said in read for word in said], *heard), written)
