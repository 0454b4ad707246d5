"""Encoder states pooled by span and by word. Frames never leave the ASR stage."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from speakscore.asr.spans import span_edges
from speakscore.asr.speech import FRAME_S
from speakscore.asr.whisper.model import Heard
from speakscore.records import Span, Word


class States:
    """The frames of an answer's windows, looked up by time."""

    def __init__(self, heard: Sequence[Heard]) -> None:
        self._heard = heard
        self._starts_s = [window.frames[0] * FRAME_S for window in heard]
        self.layer_count = len(heard[0].inner) + 1

    def between(self, start_s: float, end_s: float, layers: Sequence[int]) -> np.ndarray:
        """Never empty: where no frame was heard in that time, the nearest stands in."""
        first, last = np.maximum(np.searchsorted(self._starts_s, [start_s + 1e-6, end_s]) - 1, 0)
        parts = []
        for window in self._heard[first : max(first, last) + 1]:
            start, end = np.searchsorted(window.frames, [round(start_s / FRAME_S), round(end_s / FRAME_S)])
            start = min(start, len(window.frames) - 1)
            parts.append(window.layers(layers, slice(start, max(end, start + 1))))
        return np.concatenate(parts)


def spans_of(words: Sequence[Word], heard: Sequence[Heard] = ()) -> tuple[Span, ...]:
    """With windows, each span gets the mean and the standard deviation of every layer."""
    times = [(words[start].start_s, words[end - 1].end_s) for start, end in pairwise(span_edges(words))]
    if not heard or not times:
        return tuple(Span(*pair) for pair in times)
    states, spans = States(heard), []
    # Sound without a word is evidence too, so pooling runs to the middle of each pause.
    borders_s = [
        0.0,
        *((a[1] + b[0]) / 2 for a, b in pairwise(times)),
        heard[-1].frames[-1] * FRAME_S + FRAME_S,
    ]
    for pair, (start_s, end_s) in zip(times, pairwise(borders_s), strict=True):
        frames = states.between(start_s, end_s, range(states.layer_count))
        spans.append(
            Span(*pair, np.concatenate([frames.mean(axis=0), frames.std(axis=0)]).astype(np.float16))
        )
    return tuple(spans)


def word_embeddings(words: Sequence[Word], heard: Sequence[Heard], layers: Sequence[int]) -> np.ndarray:
    states = States(heard)
    return np.array([states.between(w.start_s, w.end_s, layers).mean(axis=0) for w in words], np.float16)
