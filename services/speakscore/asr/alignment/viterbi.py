"""Viterbi forced alignment of a sequence of words to frames of phone posteriors.

Between any two words lies a gap state, which takes silence or, as a garbage model, speech that is not in the
text. Any word can be skipped at a cost, so an alignment always exists.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from speakscore.inference.compiled import compiled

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


@compiled()
def _search(
    emissions: np.ndarray,
    phones: np.ndarray,
    sources: np.ndarray,
    exits: np.ndarray,
    exit_starts: np.ndarray,
    skipped: np.ndarray,
    first_final: int,
) -> tuple[list[tuple[int, int]], float]:
    """Return each state of the best path with the frame where it starts, last first, and the path's score.

    `exits[exit_starts[n] : exit_starts[n + 1]]` are the states that lead to border `n`, and `skipped[n]` is
    the cost of skipping every word before that border.
    """
    count, border_count = len(phones), len(skipped)
    # A row holds the score of each state after a frame, then that of each border.
    scores = np.empty((len(emissions) + 1, count + border_count), np.float32)
    for state in range(count):
        scores[0, state] = -np.inf if state else 0
    for border in range(border_count):
        scores[0, count + border] = -skipped[border]
    for frame in range(len(emissions)):
        before, after, emission = scores[frame], scores[frame + 1], emissions[frame]
        for state in range(count):
            after[state] = max(before[state], before[sources[state]]) + emission[phones[state]]
        best = np.float32(-np.inf)
        for border in range(border_count):
            for index in range(exit_starts[border], exit_starts[border + 1]):
                best = max(best, after[exits[index]] + skipped[border])
            after[count + border] = best - skipped[border]

    def state_at(row: np.ndarray, last_border: int) -> int:
        """The state from which a border was reached: the earliest, of those that score the same."""
        best_state, best_score = 0, np.float32(-np.inf)
        for border in range(last_border + 1):
            state = exits[exit_starts[border]]
            for index in range(exit_starts[border], exit_starts[border + 1]):
                if row[exits[index]] > row[state]:
                    state = exits[index]
            if row[state] + skipped[border] > best_score:
                best_state, best_score = state, row[state] + skipped[border]
        return best_state

    final = first_final
    for border in range(first_final, border_count):
        if scores[-1, count + border] > scores[-1, count + final]:
            final = border
    path, state = [], state_at(scores[-1], final)
    for frame in range(len(emissions) - 1, -1, -1):
        row, origin = scores[frame], sources[state]
        if frame == 0 or row[state] < row[origin]:
            path.append((state, frame))
            state = origin if origin < count else state_at(row, origin - count)
    return path, scores[-1, count + final]


def best_path(
    log_probabilities: np.ndarray, words: Sequence[Sequence[Sequence[int]]], required_count: int | None = None
) -> tuple[list[list[AlignedPhone]], float]:
    """Each word's phones (none where it was skipped), and the score of the best path.

    A word is a list of its pronunciations. Words after the first `required_count` may be left unsaid at no
    cost.
    """
    gap = log_probabilities.shape[1] - 1
    # States are phones and gaps. A state is entered from another, or from a border between words.
    phones, word_of_state, sources, exits, exit_starts = [gap], [-1], [-1], [0], [0, 1]
    for index, pronunciations in enumerate(words):
        for pronunciation in pronunciations:
            for position, phone in enumerate(pronunciation):
                sources.append(len(phones) - 1 if position else -1 - index)
                phones.append(phone)
                word_of_state.append(index)
            exits.append(len(phones) - 1)
        exits.append(len(phones))
        exit_starts.append(len(exits))
        phones.append(gap)
        word_of_state.append(-1)
        sources.append(-2 - index)
    path, score = _search(
        np.ascontiguousarray(_emissions(log_probabilities), np.float32),
        np.array(phones),
        np.array([number if number >= 0 else len(phones) - 1 - number for number in sources]),
        np.array(exits),
        np.array(exit_starts),
        np.cumsum([0, *(SKIP_COST_PER_PHONE * min(map(len, word)) for word in words)], dtype=np.float32),
        len(words) if required_count is None else max(0, min(required_count, len(words))),
    )
    aligned: list[list[AlignedPhone]] = [[] for _ in words]
    end = len(log_probabilities)
    for state, start in path:
        if word_of_state[state] >= 0:
            aligned[word_of_state[state]].insert(0, AlignedPhone(phones[state], start, end))
        end = start
    return aligned, float(score)
