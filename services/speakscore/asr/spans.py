"""Cuts an answer into spans the size of the sentences that the bundled models were trained on."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from speakscore.records import Word

_SINGLE_SPAN_S = 6.0  # speech that lasts no longer is one span
_LONGEST_S = 9.0
_FULL_STOPS = tuple(".!?。！？")


def ends_sentence(word: Word) -> bool:
    return word.text.rstrip("\"'”’)").endswith(_FULL_STOPS) and not word.text.endswith("..")


def span_edges(words: Sequence[Word]) -> list[int]:
    """The index of each span's first word, and then the number of words.

    A cut is worth making at a full stop or a long pause. The best set of cuts leaves no span of only
    a word or two, and none much longer than a sentence.
    """
    if not words or words[-1].end_s - words[0].start_s <= _SINGLE_SPAN_S:
        return [0, len(words)] if words else [0]
    cut_gains = [
        min(after.start_s - before.end_s, 1.5)
        + 0.8 * ends_sentence(before)
        + 0.2 * before.text.endswith(",")
        - 1.2
        for before, after in pairwise(words)
    ] + [0.0]
    best, previous = np.zeros(len(words) + 1), [0] * (len(words) + 1)
    for end in range(1, len(words) + 1):
        best[end] = -np.inf
        for start in range(end - 1, max(-1, end - 60), -1):
            length_s = words[end - 1].end_s - words[start].start_s
            cost = 1.2 * max(0, 4 - (end - start)) ** 2 / 2 + 0.4 * max(0.0, length_s - _SINGLE_SPAN_S)
            cost += max(0.0, length_s - _LONGEST_S)
            if (value := best[start] + cut_gains[end - 1] - cost) > best[end]:
                best[end], previous[end] = value, start
            if length_s > 2 * _LONGEST_S:
                break
    edges = [len(words)]
    while edges[-1]:
        edges.append(previous[edges[-1]])
    return edges[::-1]
