"""The aligner `mora`: forced alignment of Japanese texts by their sounds, however they are spelt."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise, zip_longest

import numpy as np
from msgspec import structs
from rapidfuzz.distance import Levenshtein

from speakscore.asr.acoustic.mora_model import LAYERS, MoraModel
from speakscore.asr.alignment import ctc
from speakscore.asr.encoded_window import EncodedWindow
from speakscore.languages.ja.kana import LENGTHENED_BY, PHONES, VOWELS, phones_of
from speakscore.languages.ja.readings import read_text
from speakscore.languages.ja.words import ReadableWord
from speakscore.records import FRAME_S, FillingAlignment, Phone, Recognition, Task, TextAlignment, Word

_CHUNK_FRAMES = 750  # longer speech is aligned in parts, so that time and memory grow in step with it
_MAX_CHUNK_WORDS = 600  # far more than can be said in one; the rest count as skipped
_ANCHOR_PHONES = 4  # a cut is safest with this many matching phones on each side
_UNUSUAL_READING_COST = 0.01  # so that of two options that can sound alike, the one that usually does wins
_COPULA = "です"  # often said after a lone answer


@lru_cache(20_000)
def _units(sound: str) -> list[list[int]]:
    """The classes that may stand for each phone.

    A long vowel may be said as spelt (e-i), and a word's first vowel may run on from the word before.
    """
    phones = phones_of(sound)
    return [
        [PHONES.index(symbol) for symbol in (phone, *others)]
        for before, phone in pairwise(("", *phones))
        for others in [LENGTHENED_BY[before] if phone == "R" else "R" * (not before and phone in VOWELS)]
    ]


@dataclass(frozen=True)
class Posteriorgram:
    """The log posterior of each phone and of the blank, in all the encoded frames of an answer."""

    log_probabilities: np.ndarray
    frames: np.ndarray  # the index of each in the recording

    @classmethod
    def of(cls, model: MoraModel, windows: Sequence[EncodedWindow]) -> "Posteriorgram":
        return cls(
            np.vstack([model.log_probabilities(window.layers(LAYERS)) for window in windows]),
            np.concatenate([window.frames for window in windows]),
        )

    @cached_property
    def _greedy(self) -> tuple[np.ndarray, np.ndarray]:
        return ctc.greedy_decode(self.log_probabilities)

    def _time_s(self, frame: int, offset: int = 0) -> float:
        return round((int(self.frames[frame]) + offset) * FRAME_S, 2)

    def decoded_phones(self) -> tuple[Phone, ...]:
        """The phones that were heard, without any text or language model. Each lasts one frame."""
        classes, frames = self._greedy
        posteriors = np.exp(self.log_probabilities)
        peaks = [
            float(posteriors[start:end, phone].max())
            for phone, (start, end) in zip(classes, pairwise([*frames, len(posteriors)]), strict=True)
        ]
        return tuple(
            Phone(PHONES[phone], self._time_s(frame), self._time_s(frame, 1), float(np.log(peak)), peak, peak)
            for phone, frame, peak in zip(classes, frames, peaks, strict=True)
        )

    def _cuts(self, words: Sequence[ReadableWord]) -> list[tuple[int, int]]:
        """Frames at which to cut long speech, each with the number of words that are said before it."""
        count, (classes, frames) = len(self.frames), self._greedy
        if count < 2 * _CHUNK_FRAMES:
            return [(0, 0), (count, len(words))]
        word_phones = [[unit[0] for unit in _units(word.pronunciations[0].sound)] for word in words]
        starts = np.cumsum([0, *map(len, word_phones)])
        blocks = Levenshtein.opcodes([p for phones in word_phones for p in phones], classes.tolist())
        anchors = [
            (int(frames[starts[number] - text_start + heard_start]), number)
            for text_start, heard_start, size in blocks.as_matching_blocks()
            for number in range(
                *np.searchsorted(starts, [text_start + _ANCHOR_PHONES, text_start + size - _ANCHOR_PHONES])
            )
        ]
        anchor_frames, anchor_words = np.transpose([(0, 0), *anchors, (count, len(words))])
        cuts = [(0, 0)]
        for frame in range(_CHUNK_FRAMES, count - _CHUNK_FRAMES // 2, _CHUNK_FRAMES):
            nearest = np.argmin(np.abs(anchor_frames - frame))
            if abs(anchor_frames[nearest] - frame) < _CHUNK_FRAMES // 2:
                frame = int(anchor_frames[nearest])
            cuts.append((frame, int(np.interp(frame, anchor_frames, anchor_words))))
        return [*cuts, (count, len(words))]

    def _word(self, word: ReadableWord, aligned: ctc.AlignedWord, offset: int) -> Word:
        symbols = phones_of(word.pronunciations[aligned.pronunciation].sound)
        phones = tuple(
            Phone(
                symbol,
                self._time_s(offset + start),
                self._time_s(offset + end - 1, 1),
                -float(aligned.costs[start - aligned.start : end - aligned.start].sum()),
            )
            for symbol, (start, end) in zip(
                symbols, pairwise([*aligned.unit_starts, aligned.end]), strict=True
            )
        )
        return Word(word.text, phones[0].start_s, phones[-1].end_s, 0.0, phones)

    def align(self, words: Sequence[ReadableWord]) -> TextAlignment:
        """Align the words. A skipped one has no phones, and stands where the word before it ends."""
        timed, total, time_s = [], 0.0, self._time_s(0)
        for (start, first), (end, last) in pairwise(self._cuts(words)):
            path, cost = ctc.align(
                self.log_probabilities[start:end],
                [
                    [_units(p.sound) for p in word.pronunciations]
                    for word in words[first:last][:_MAX_CHUNK_WORDS]
                ],
            )
            total += cost + _UNUSUAL_READING_COST * sum(bool(step and step.pronunciation) for step in path)
            for word, step in zip_longest(words[first:last], path):
                timed.append(self._word(word, step, start) if step else Word(word.text, time_s, time_s, 0.0))
                time_s = timed[-1].end_s
        return TextAlignment(tuple(timed), alignment_cost=total / max(1, len(self._greedy[0])))

    def align_best(self, texts: Sequence[Sequence[ReadableWord]]) -> tuple[int, TextAlignment]:
        """Align each text, and return the index and the alignment of the one that costs least."""
        return min(enumerate(map(self.align, texts)), key=lambda pair: pair[1].alignment_cost)


def _aligned_filling(posteriorgram: Posteriorgram, task: Task) -> FillingAlignment:
    """Align the filling that fits best, alone or in its sentence."""
    contexts = [((), ()), ((), read_text(_COPULA)), tuple(map(read_text, task.around_blank))]
    candidates = [
        (index, before, read_text(filling), after)
        for before, after in contexts
        for index, filling in enumerate(task.fillings)
    ]
    best, alignment = posteriorgram.align_best(
        [(*before, *words, *after) for _, before, words, after in candidates]
    )
    index, before, words, _ = candidates[best]
    return FillingAlignment(index, alignment.words, len(before), len(before) + len(words))


def with_morae(recognition: Recognition, posteriorgram: Posteriorgram, task: Task) -> Recognition:
    """Add the phones that were heard, and the alignments of the task's texts. The transcript is unchanged."""
    recognition = structs.replace(recognition, decoded_phones=posteriorgram.decoded_phones())
    if texts := task.choices or ([task.text] if task.text else []):
        best, text_alignment = posteriorgram.align_best(list(map(read_text, texts)))
        recognition = structs.replace(
            recognition, text_alignment=text_alignment, choice=best if task.choices else None
        )
    if task.fillings:
        recognition = structs.replace(recognition, filling_alignment=_aligned_filling(posteriorgram, task))
    return recognition
