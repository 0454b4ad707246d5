"""Spots the words that may fill a blank by forced alignment, since the transcript misses many of them."""

from collections.abc import Sequence
from statistics import fmean

from speakscore.asr.alignment.encoder import Alignment
from speakscore.languages.en import LANGUAGE
from speakscore.records import FillingAlignment, Task, Word

# Feature version 1's limits. Later versions leave the decision to the scoring stage.
_MIN_CONFIDENCE = 0.001
_MIN_SHARE_OF_RIVAL = 0.05  # of the decoder's confidence in what the transcript has in the word's place
_MIN_PEAK_POSTERIOR = 0.42


def _overlap(first: Word, second: Word) -> bool:
    shared_s = min(first.end_s, second.end_s) - max(first.start_s, second.start_s)
    return shared_s > min(first.duration_s, second.duration_s) / 4


def _was_said(word: Word, transcript: Sequence[Word]) -> bool:
    """Whether both the phones and the decoder support an aligned word.

    The decoder alone may expect it from its sentence.
    """
    if not word.phones or fmean(phone.peak for phone in word.phones) < _MIN_PEAK_POSTERIOR:
        return False
    rival = min((other.confidence for other in transcript if _overlap(word, other)), default=0.0)
    return word.confidence >= max(_MIN_CONFIDENCE, _MIN_SHARE_OF_RIVAL * rival)


def align_filling(alignment: Alignment, task: Task) -> FillingAlignment:
    """Align the task's filling that fits best, alone or in its sentence."""
    contexts = [([], []), tuple(map(LANGUAGE.split, task.around_blank))]
    candidates = [
        (index, before, LANGUAGE.split(filling), after)
        for before, after in contexts
        for index, filling in enumerate(task.fillings)
    ]
    best, text_alignment = alignment.align_best_text(
        [" ".join([*before, *words, *after]) for _, before, words, after in candidates]
    )
    index, before, words, _ = candidates[best]
    return FillingAlignment(index, text_alignment.words, len(before), len(before) + len(words))


def spoken_filling(alignment: Alignment, task: Task) -> int | None:
    """The index of the task's filling that was said, or None, as feature version 1 decides it."""
    filling, transcript = align_filling(alignment, task), alignment.words
    words = filling.words[filling.start : filling.end]
    return filling.index if all(_was_said(word, transcript) for word in words) else None
