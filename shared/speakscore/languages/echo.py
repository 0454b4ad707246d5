"""Finds the words of an answer that repeat its prompt, by local alignment of their stems."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from speakscore.languages import Language
from speakscore.languages.phrases import stems

_MAX_GAP_WORDS = 2  # changed, added or left out in a row
_GAP_COST = 0.5  # for each such word; a matching word scores 1
_MIN_SCORE = 3.5  # four words in a row, or four with one gap
_MIN_SCORE_OF_SHORT_PROMPT = 1.5


def _alignment_scores(matches: np.ndarray) -> np.ndarray:
    """For each pair of an answer's word and a prompt's, the score of the best alignment that ends in it."""
    reach, (rows, columns) = _MAX_GAP_WORDS + 1, matches.shape
    scores = np.zeros((rows + reach, columns + reach), np.float32)
    steps = np.arange(reach)
    gaps = _MAX_GAP_WORDS - np.minimum.outer(steps, steps)
    costs = (_GAP_COST * gaps).astype(np.float32)[:, None]
    before = np.lib.stride_tricks.sliding_window_view(scores, reach, axis=1)
    for row in np.flatnonzero(matches.any(axis=1)):
        matched = np.flatnonzero(matches[row])
        scores[row + reach, matched + reach] = 1 + (before[row : row + reach, matched] - costs).max((0, 2))
    return scores[reach:, reach:]


def echoed_words(words: Sequence[str], prompt: str, language: Language) -> frozenset[int]:
    """The indices of the written words that lie in a run taken from the prompt, changed words included."""
    said = [
        (index, language.stem(spoken))
        for index, word in enumerate(words)
        for spoken in language.spoken(word)
        if spoken not in language.fillers
    ]
    asked = stems(prompt, language)
    if not said or not asked:
        return frozenset()
    numbers = {stem: number for number, stem in enumerate(asked)}
    matches = np.equal.outer([numbers.get(stem, -1) for _, stem in said], [numbers[stem] for stem in asked])
    through = _alignment_scores(matches) + _alignment_scores(matches[::-1, ::-1])[::-1, ::-1] - 1
    needed = np.clip(len(asked) / 2, _MIN_SCORE_OF_SHORT_PROMPT, _MIN_SCORE)
    aligned = np.flatnonzero(through.max(axis=1) >= needed).tolist()
    echoed = {said[position][0] for position in aligned}
    for left, right in pairwise(aligned):
        if right - left <= _MAX_GAP_WORDS + 1:
            echoed.update(range(said[left][0], said[right][0]))
    return frozenset(echoed)
