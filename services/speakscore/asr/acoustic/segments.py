"""Encoder frames pooled over each aligned phone and each gap: the input of version 2's networks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from speakscore.asr.acoustic.phone_model import CLASSES
from speakscore.records import FRAME_S, WORST_NATS, Word

LAYERS = (2, 3, 4, 5)
SILENCE = CLASSES.index("silence")
CUES = ("length", "speech_length", "starts_word", "ends_word", "at_edge", "skipped")
_CLASS_INDEX = {symbol: index for index, symbol in enumerate(CLASSES)}
_MIN_GAP_S = 0.05
_CONTEXT_FRAMES = 3


@dataclass(frozen=True)
class Frames:
    """The encoded frames of a part of an answer, with a row for each."""

    times_s: np.ndarray  # of their middles
    states: np.ndarray  # of `LAYERS`
    posteriors: np.ndarray  # the probability of each of `CLASSES`


@dataclass(frozen=True)
class Segments:
    """A row for each aligned phone, each word that the aligner skipped and each gap, in order."""

    states: np.ndarray  # their mean
    posteriors: np.ndarray  # logs of the means before the segment, in each half of it and after it
    phones: np.ndarray  # indices into `CLASSES`; silence for a gap or a skipped word
    cues: np.ndarray  # `CUES`, each about as large as 1
    word_numbers: np.ndarray  # -1 for a gap

    @property
    def is_phone(self) -> np.ndarray:
        return self.phones != SILENCE


def _rows(words: Sequence[Word], start_s: float, end_s: float) -> Iterator[tuple[float, ...]]:
    """Each segment's times, phone and word, and the last four of `CUES`."""
    time_s, at_edge = start_s, True
    for number, word in enumerate(words):
        if not word.phones:
            yield word.start_s, word.start_s, SILENCE, number, 1, 1, 0, 1
            continue
        if at_edge or word.start_s - time_s > _MIN_GAP_S:
            yield time_s, word.start_s, SILENCE, -1, 0, 0, at_edge, 0
        for position, phone in enumerate(word.phones, 1):
            place = position == 1, position == len(word.phones)
            yield phone.start_s, phone.end_s, _CLASS_INDEX[phone.symbol], number, *place, 0, 0
        time_s, at_edge = word.end_s, False
    yield time_s, end_s, SILENCE, -1, 0, 0, 1, 0


def _means(rows: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The mean of each range of rows. An empty range takes the nearest row."""
    starts = np.clip(starts, 0, len(rows) - 1)[:, None]
    ends, indices = np.clip(ends[:, None], starts + 1, len(rows)), np.arange(len(rows))
    return (((indices >= starts) & (indices < ends)) / (ends - starts)).astype(np.float32) @ rows


def segments_of(words: Sequence[Word], frames: Frames) -> Segments:
    table = np.array(list(_rows(words, frames.times_s[0] - FRAME_S / 2, frames.times_s[-1] + FRAME_S / 2)))
    starts, ends = np.searchsorted(frames.times_s, table[:, :2].T)
    edges = (
        (starts - _CONTEXT_FRAMES, starts),
        (starts, (starts + ends + 1) // 2),
        ((starts + ends) // 2, ends),
        (ends, ends + _CONTEXT_FRAMES),
    )
    posteriors = np.hstack([_means(frames.posteriors, *pair) for pair in edges])
    speech_s = np.r_[0, np.cumsum(1 - frames.posteriors[:, SILENCE])] * FRAME_S
    # The length of the silence before and after a span says nothing of the speaker.
    lengths_s = np.maximum(table[:, 1] - table[:, 0], 0) * (1 - table[:, 6])
    lengths = np.column_stack([lengths_s, np.maximum(speech_s[ends] - speech_s[starts], 0)])
    return Segments(
        _means(frames.states, starts, ends),
        1 - np.log(posteriors + np.exp(np.float32(WORST_NATS))) / np.float32(WORST_NATS / 2),
        table[:, 2].astype(np.int64),
        np.hstack([np.log((lengths + FRAME_S) / 0.1), table[:, 4:]], dtype=np.float32),
        table[:, 3].astype(np.int64),
    )
