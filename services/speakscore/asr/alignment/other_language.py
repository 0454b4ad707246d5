"""Finds the stretches of another language in an English answer, for which Whisper would invent English.

Whisper alone takes some heavy accents for another language, but then its English words still fit the sounds.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, pairwise
from math import ceil

import numpy as np

from speakscore.asr.alignment.window import Posteriorgram
from speakscore.asr.recognisers.whisper.english.model import EnglishWhisper
from speakscore.asr.vad import runs
from speakscore.inference.cores import map_on_idle_cores
from speakscore.records import FRAME_S, Interval, Word

_PAUSE_FRAMES = 15
_MAX_PAUSE_S = 1.5  # within one stretch
_MIN_FRAMES, _MAX_FRAMES = 75, 300
_MAX_FRAME_COST = 4.0  # nats, also for speech without a word
# Chosen on joined answers of speechocean762's training set, Common Voice, and Japanese put between sentences.
_MIN_COST = 1.5  # nats per frame
_MAX_ENGLISH_PROBABILITY = 0.06


def _phrases(is_speech: np.ndarray) -> Iterator[slice]:
    """Cut a window at its pauses into phrases that are long enough to tell their language."""
    edges = [0]
    for start, end in runs(~is_speech).tolist():
        before, after = is_speech[edges[-1] : start].sum(), is_speech[end:].sum()
        if end - start >= _PAUSE_FRAMES and min(before, after) >= _MIN_FRAMES:
            edges.append((start + end) // 2)
    for start, end in pairwise([*edges, len(is_speech)]):
        parts = np.linspace(start, end, ceil((end - start) / _MAX_FRAMES) + 1).astype(int).tolist()
        yield from (slice(a, b) for a, b in pairwise(parts) if is_speech[a:b].sum() >= _MIN_FRAMES)


def _frame_costs(posteriorgram: Posteriorgram, words: Sequence[Word]) -> np.ndarray:
    """How far each frame's aligned phone falls short of certainty, in nats."""
    times_s = (posteriorgram.encoded.frames + 0.5) * FRAME_S
    costs = np.full(len(times_s), _MAX_FRAME_COST)
    phones = [phone for word in words for phone in word.phones]
    edges = np.searchsorted(times_s, [(phone.start_s, phone.end_s) for phone in phones]).tolist()
    for phone, (start, end) in zip(phones, edges, strict=True):
        costs[start:end] = min(-phone.nats, _MAX_FRAME_COST)
    return costs


def _other_language_in(
    whisper: EnglishWhisper, posteriorgram: Posteriorgram, words: Sequence[Word]
) -> list[np.ndarray]:
    """The frames of speech of each of a window's phrases that is not English."""
    costs, is_speech, window = (
        _frame_costs(posteriorgram, words),
        posteriorgram.is_speech,
        posteriorgram.encoded,
    )
    return [
        window.frames[phrase][is_speech[phrase]]
        for phrase in _phrases(is_speech)
        if costs[phrase][is_speech[phrase]].mean() > _MIN_COST
        and whisper.languages(window, phrase)["en"] < _MAX_ENGLISH_PROBABILITY
    ]


def other_language(
    whisper: EnglishWhisper, posteriorgrams: Sequence[Posteriorgram], transcripts: Sequence[Sequence[Word]]
) -> tuple[Interval, ...]:
    """The stretches that are not English. A lone phrase is left to the check of the whole answer."""
    if sum(posteriorgram.is_speech.sum() for posteriorgram in posteriorgrams) < 2 * _MIN_FRAMES:
        return ()
    stretches: list[Interval] = []
    for frames in chain(
        *map_on_idle_cores(partial(_other_language_in, whisper), posteriorgrams, transcripts)
    ):
        start_s, end_s = int(frames[0]) * FRAME_S, int(frames[-1] + 1) * FRAME_S
        if stretches and start_s - stretches[-1].end_s < _MAX_PAUSE_S:
            start_s = stretches.pop().start_s
        stretches.append(Interval(start_s, end_s))
    return tuple(stretches)
