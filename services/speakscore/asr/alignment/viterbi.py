"""Viterbi forced alignment of a sequence of words to frames of phone posteriors.

Between any two words lies a gap state, which takes silence or, as a garbage model, speech that is not in the
text. Any word can be skipped at a cost, so an alignment always exists.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

# In nats below the likeliest phone of the frame. A word said badly must cost less than skipping it and
# leaving its sound to the gap, and a word not said must cost less to skip than to squeeze in.
_MAX_PHONE_COST = 5.0
_MAX_PHONE_COST_IN_SILENCE = 9.0
_GARBAGE_COST = 3.2
SKIP_COST_PER_PHONE = 3.5


@dataclass(frozen=True)
class AlignedPhone:
    phone: int
    start: int
    end: int


def _emissions(log_probabilities: np.ndarray) -> np.ndarray:
    """The emission score of each phone in each frame. The last column, silence, becomes the gap's."""
    relative = log_probabilities - log_probabilities.max(axis=1, keepdims=True)
    silence = np.exp(log_probabilities[:, -1:])
    emissions = np.maximum(
        relative, -_MAX_PHONE_COST - (_MAX_PHONE_COST_IN_SILENCE - _MAX_PHONE_COST) * silence
    )
    emissions[:, -1] = np.maximum(relative[:, -1], -_GARBAGE_COST)
    return emissions


def best_path(
    log_probabilities: np.ndarray, words: Sequence[Sequence[Sequence[int]]], required_count: int | None = None
) -> tuple[list[list[AlignedPhone]], float]:
    """Each word's phones (none where it was skipped), and the score of the best path.

    A word is a list of its pronunciations. Words after the first `required_count` may be left unsaid at no
    cost.
    """
    gap = log_probabilities.shape[1] - 1
    # States are phones and gaps. A state is entered from another, or from a border between words.
    phones, word_of_state, sources, gaps, exits = [gap], [-1], [-1], [0], [[0]]
    for index, pronunciations in enumerate(words):
        exits.append([])
        for pronunciation in pronunciations:
            for position, phone in enumerate(pronunciation):
                sources.append(len(phones) - 1 if position else -1 - index)
                phones.append(phone)
                word_of_state.append(index)
            exits[-1].append(len(phones) - 1)
        gaps.append(len(phones))
        exits[-1].append(len(phones))
        phones.append(gap)
        word_of_state.append(-1)
        sources.append(-2 - index)
    count, width = len(phones), max(map(len, exits))
    ends = np.array([row + row[-1:] * (width - len(row)) for row in exits]).T
    source = np.array([number if number >= 0 else count - 1 - number for number in sources])
    skipped = np.cumsum([0, *(SKIP_COST_PER_PHONE * min(map(len, word)) for word in words)], dtype=np.float32)

    # A row holds the score of each state after a frame, then that of each border.
    emissions = _emissions(log_probabilities).astype(np.float32)[:, phones]
    scores = np.empty((len(emissions) + 1, count + len(gaps)), np.float32)
    scores[0, :count] = -np.inf
    scores[0, 0] = 0
    scores[0, count:] = -skipped
    for before, after, emission in zip(scores, scores[1:], emissions, strict=False):
        np.add(np.maximum(before[:count], before[source]), emission, out=after[:count])
        np.subtract(np.maximum.accumulate(after[ends].max(axis=0) + skipped), skipped, out=after[count:])

    def state_at(row: np.ndarray, border: int) -> int:
        start = int(np.argmax((row[ends].max(axis=0) + skipped)[: border + 1]))
        return int(ends[np.argmax(row[ends[:, start]]), start])

    first_final = len(words) if required_count is None else min(required_count, len(words))
    border = first_final + int(np.argmax(scores[-1, count + first_final :]))
    aligned: list[list[AlignedPhone]] = [[] for _ in words]
    state, end = state_at(scores[-1], border), len(emissions)
    for frame in range(len(emissions) - 1, -1, -1):
        row, origin = scores[frame], int(source[state])
        if frame and row[state] >= row[origin]:
            continue
        previous = origin if origin < count else state_at(row, origin - count)
        if frame and previous == state and word_of_state[state] < 0:
            continue
        if word_of_state[state] >= 0:
            aligned[word_of_state[state]].insert(0, AlignedPhone(phones[state], frame, end))
        state, end = previous, frame
    return aligned, float(scores[-1, count + border])
