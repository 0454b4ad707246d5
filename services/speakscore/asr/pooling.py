"""Encoder states pooled by span and by word. Frames never leave the ASR stage."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from speakscore.asr.encoded_window import EncodedWindow
from speakscore.asr.spans import span_edges
from speakscore.inference.cores import map_on_idle_cores
from speakscore.records import FRAME_S, Span, Word, span_borders_s


class EncoderStates:
    """The encoder states of an answer's windows, looked up by time."""

    def __init__(self, windows: Sequence[EncodedWindow]) -> None:
        self._windows = windows
        self._starts_s = [window.frames[0] * FRAME_S for window in windows]
        self.layer_count = len(windows[0].inner) + 1

    def _parts(self, start_s: float, end_s: float) -> Iterator[tuple[EncodedWindow, slice]]:
        """The windows and frames in a time range. Where it holds no encoded frame, the nearest is used."""
        first, last = np.maximum(np.searchsorted(self._starts_s, [start_s + 1e-6, end_s]) - 1, 0)
        for window in self._windows[first : max(first, last) + 1]:
            start, end = np.searchsorted(window.frames, [round(start_s / FRAME_S), round(end_s / FRAME_S)])
            start = min(start, len(window.frames) - 1)
            yield window, slice(start, max(end, start + 1))

    def between(self, start_s: float, end_s: float, layers: Sequence[int]) -> np.ndarray:
        """The states of these layers in a time range, with a row for each frame."""
        return np.concatenate([window.layers(layers, part) for window, part in self._parts(start_s, end_s)])

    def frames(self, start_s: float, end_s: float) -> np.ndarray:
        """The index in the recording of each frame that `between` returns."""
        return np.concatenate([window.frames[part] for window, part in self._parts(start_s, end_s)])

    def times_s(self, start_s: float, end_s: float) -> np.ndarray:
        """The time at the middle of each of those frames."""
        return (self.frames(start_s, end_s) + 0.5) * FRAME_S


def pooling_edges_s(spans: Sequence[Span], windows: Sequence[EncodedWindow]) -> list[float]:
    """The times between which each span's frames are pooled.

    Sound without a word is evidence too, so a span's frames run to the middle of each pause.
    """
    return [0.0, *span_borders_s(spans), (windows[-1].frames[-1] + 1) * FRAME_S]


def spans_of(words: Sequence[Word], windows: Sequence[EncodedWindow] = ()) -> tuple[Span, ...]:
    """Cut the words into spans. Given windows, each span gets every layer's mean and standard deviation."""
    spans = [Span(words[start].start_s, words[end - 1].end_s) for start, end in pairwise(span_edges(words))]
    if not windows or not spans:
        return tuple(spans)
    states = EncoderStates(windows)

    def pooled(span: Span, edges_s: tuple[float, float]) -> Span:
        frames = states.between(*edges_s, range(states.layer_count))
        return replace(
            span, encoder=np.concatenate([frames.mean(axis=0), frames.std(axis=0)]).astype(np.float16)
        )

    return tuple(map_on_idle_cores(pooled, spans, pairwise(pooling_edges_s(spans, windows))))


def word_embeddings(
    words: Sequence[Word], windows: Sequence[EncodedWindow], layers: Sequence[int]
) -> np.ndarray:
    """The mean state of these layers over each word, with a row for each word."""
    states = EncoderStates(windows)
    rows = [states.between(word.start_s, word.end_s, layers).mean(axis=0) for word in words]
    return np.array(rows, np.float16).reshape(len(words), len(layers) * windows[0].last.shape[1])
