"""Viterbi forced alignment of words to the posteriors of a CTC model, whose last class is the blank.

As in `viterbi`, a gap state between any two words takes silence or speech that is not in the text, and any
word can be skipped at a cost. Costs are in nats below the likeliest class of each frame.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

Unit = Sequence[int]  # the classes of which any one may stand at a place in a word
Word = Sequence[Sequence[Unit]]  # its pronunciations

_MAX_COST = 8.0  # of one frame
_GARBAGE_COST = 3.0
_SKIP_COST, _SKIP_COST_PER_UNIT = 2.0, 4.0


@dataclass(frozen=True)
class AlignedWord:
    pronunciation: int
    start: int
    end: int
    unit_starts: tuple[int, ...]  # the first frame of each unit
    costs: np.ndarray  # of each frame


class _Graph:
    """The states of the words. A source below 0 is a node before word `n`, which takes no frame.

    Node `-2n - 1` is reached from the end of the word before, and `-2n - 2` from a gap or by a skip.
    """

    def __init__(self, words: Sequence[Word], blank: int) -> None:
        self.classes, self.sources = list[int](), list[list[int]]()
        self.places = list[tuple[int, int, int]]()  # word, pronunciation and unit; the word of a gap is -1
        self.gaps, self.exits = list[int](), [list[int]()]
        for number, word in enumerate([*words, []]):
            nodes = [-2 * number - 1, -2 * number - 2]
            self.gaps.append(self._add(blank + 1, nodes, (-1, 0, 0)))
            last_classes = {self.classes[state] for state in self.exits[-1]}
            self.exits.append([])
            for variant, units in enumerate(word):
                # The same class twice in a row needs a blank between.
                states = [self._add(c, nodes[c in last_classes :], (number, variant, 0)) for c in units[0]]
                for position, unit in enumerate(units[1:], 1):
                    pause = self._add(blank, states, (number, variant, position - 1))
                    states = [
                        self._add(
                            c,
                            [pause, *(s for s in states if self.classes[s] != c)],
                            (number, variant, position),
                        )
                        for c in unit
                    ]
                self.exits[-1] += states
        self.exits.pop()

    def _add(self, emitted: int, sources: list[int], place: tuple[int, int, int]) -> int:
        self.sources.append([len(self.classes), *sources])
        self.classes.append(emitted)
        self.places.append(place)
        return len(self.classes) - 1


def _padded(rows: Sequence[Sequence[int]]) -> np.ndarray:
    """A column for each row, filled up with the index -1, which holds minus infinity."""
    width = max(1, *map(len, rows))
    return np.array([[*row, *[-1] * (width - len(row))] for row in rows]).T


def frame_costs(log_probabilities: np.ndarray) -> np.ndarray:
    """The cost of each class in each frame."""
    return np.minimum(log_probabilities.max(axis=1, keepdims=True) - log_probabilities, _MAX_COST)


def align(log_probabilities: np.ndarray, words: Sequence[Word]) -> tuple[list[AlignedWord | None], float]:
    """Each word's alignment (None where it was skipped), and the cost of the best path."""
    graph, costs = _Graph(words, log_probabilities.shape[1] - 1), frame_costs(log_probabilities)
    costs = np.hstack([costs, np.minimum(costs[:, -1:], _GARBAGE_COST)]).astype(np.float32)
    count, classes, gaps = len(graph.classes), np.array(graph.classes), np.array(graph.gaps)
    sources = _padded([[s if s >= 0 else count - 1 - s for s in row] for row in graph.sources])
    exits = _padded(graph.exits)
    skipped = np.cumsum([0, *(_SKIP_COST_PER_UNIT * min(map(len, word)) for word in words)], dtype=np.float32)

    def fill_nodes(row: np.ndarray) -> None:
        ended, between = row[count:-1:2], row[count + 1 : -1 : 2]
        ended[:], between[:] = row[exits].max(axis=0), row[gaps]
        earlier = np.maximum.accumulate(np.maximum(ended, between) + skipped)
        np.maximum(between[1:], earlier[:-1] - skipped[1:] - _SKIP_COST, out=between[1:])

    def state_behind(row: np.ndarray, index: int) -> int:
        if index < count:
            return index
        number, is_between = divmod(index - count, 2)
        if is_between and row[index] > row[gaps[number]]:
            nodes = row[count : count + 2 * number].copy()
            nodes[1::2] = row[gaps[:number]]
            number, is_between = divmod(int(np.argmax(nodes + np.repeat(skipped[:number], 2))), 2)
        return int(gaps[number] if is_between else exits[np.argmax(row[exits[:, number]]), number])

    # A row holds the score of each state after a frame, then that of each node.
    scores = np.full((len(costs) + 1, count + 2 * len(gaps) + 1), -np.inf, np.float32)
    scores[0, 0] = 0
    fill_nodes(scores[0])
    for before, after, cost in zip(scores, scores[1:], costs, strict=False):
        np.subtract(before[sources].max(axis=0), cost[classes], out=after[:count])
        fill_nodes(after)

    last = scores.shape[1] - 3 + int(np.argmax(scores[-1, -3:-1]))
    path = [state_behind(scores[-1], last)]
    for row in scores[-2:0:-1]:
        options = sources[:, path[-1]]
        path.append(state_behind(row, int(options[np.argmax(row[options])])))
    states = np.array(path[::-1][: len(costs)], int)
    places, path_costs = np.array(graph.places)[states], costs[np.arange(len(costs)), classes[states]]
    aligned: list[AlignedWord | None] = [None] * len(words)
    for frames in np.split(np.arange(len(states)), np.flatnonzero(np.diff(places[:, 0])) + 1):
        if len(frames) and (number := places[frames[0], 0]) >= 0:
            starts = frames[np.flatnonzero(np.diff(places[frames, 2], prepend=-1))].tolist()
            aligned[number] = AlignedWord(
                int(places[frames[0], 1]), starts[0], int(frames[-1]) + 1, tuple(starts), path_costs[frames]
            )
    return aligned, -float(scores[-1, last])


def greedy_decode(log_probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The classes on the likeliest path without its blanks and repeats, and the first frame of each."""
    best = log_probabilities.argmax(axis=1)
    frames = np.flatnonzero((np.diff(best, prepend=-1) != 0) & (best != log_probabilities.shape[1] - 1))
    return best[frames], frames
