"""Listens for the words that may fill a blank. The transcript alone misses many of those said well."""

from collections.abc import Sequence
from statistics import fmean

from speakscore.asr.alignment.encoder import Alignment
from speakscore.languages.en import LANGUAGE
from speakscore.records import Task, Word

# Chosen on speechocean762's training set: `python -m benchmarks.blank_filling --split train`.
_LEAST_CONFIDENCE = 0.001
_LEAST_SHARE_OF_RIVAL = 0.05  # of the decoder's confidence in what the transcript has in the word's place
_LEAST_PEAK = 0.42


def _coincide(first: Word, second: Word) -> bool:
    shared_s = min(first.end_s, second.end_s) - max(first.start_s, second.start_s)
    return shared_s > min(first.duration_s, second.duration_s) / 4


def _was_said(word: Word, transcript: Sequence[Word]) -> bool:
    """The decoder may expect a word from its sentence alone, so the sounds must be there too."""
    if not word.phones or fmean(phone.peak for phone in word.phones) < _LEAST_PEAK:
        return False
    rival = min((other.confidence for other in transcript if _coincide(word, other)), default=0.0)
    return word.confidence >= max(_LEAST_CONFIDENCE, _LEAST_SHARE_OF_RIVAL * rival)


def heard_filling(alignment: Alignment, task: Task) -> int | None:
    """The index of the one that was said, alone or in its sentence. None if none was."""
    frames = [([], []), tuple(map(LANGUAGE.split, task.around_blank))]
    tried = [
        (index, before, LANGUAGE.split(filling), after)
        for before, after in frames
        for index, filling in enumerate(task.fillings)
    ]
    best, fit = alignment.best_fit([" ".join([*before, *words, *after]) for _, before, words, after in tried])
    index, before, words, _ = tried[best]
    own = fit.words[len(before) : len(before) + len(words)]
    return index if all(_was_said(word, alignment.words) for word in own) else None
