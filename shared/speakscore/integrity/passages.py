"""Finds the long runs of words that two texts share, in spite of recognition errors.

A word is held as a 16-bit hash of its stem. Sampled word 4-grams find the few texts that are worth aligning.
"""

import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from speakscore.languages import Language

_MIN_RUN_WORDS = 10  # shorter runs are stock phrases
_SEED_WORDS = 3  # a run is a chain of matching trigrams
_MAX_GAP_WORDS = 6  # between two of them
_MAX_REPEATS = 4  # of one trigram, so that the time stays linear in a text that loops
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Overlap:
    """The shared runs, from the first word of any to the last, as positions in each text."""

    word_count: int
    distinct_word_count: int
    first: int
    last: int
    other_first: int
    other_last: int


def hash_words(
    words: Sequence[str], language: Language, left_out: Collection[int] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """Return the hash of each spoken word but the fillers, and the index of its written word."""
    pairs = [
        (zlib.crc32(language.stem(spoken).encode()) & 0xFFFF, index)
        for index, word in enumerate(words)
        if index not in left_out
        for spoken in language.spoken(word)
        if spoken not in language.fillers
    ]
    hashes, indices = np.array(pairs, np.int64).reshape(-1, 2).T
    return hashes.astype(np.uint16), indices


def _ngrams(hashes: np.ndarray, size: int) -> np.ndarray:
    count = max(0, len(hashes) - size + 1)
    parts = [hashes[n : n + count].astype(np.uint64) << np.uint64(16 * n) for n in range(size)]
    return np.bitwise_or.reduce(parts)


def shingles(hashes: np.ndarray) -> np.ndarray:
    """Return half of the 4-grams, chosen by their hash so that every text keeps the same half."""
    mixed = np.unique(_ngrams(hashes, 4) * _MIXER)
    return mixed[mixed < 2**63]


def _runs(hashes: np.ndarray, other: np.ndarray) -> list[list[tuple[int, int]]]:
    """Chain the shared trigrams. Each run lists the positions of its words in the two texts."""
    positions: dict[int, list[int]] = defaultdict(list)
    for position, trigram in enumerate(_ngrams(other, _SEED_WORDS).tolist()):
        positions[trigram].append(position)
    runs: list[list[tuple[int, int]]] = []
    open_runs: list[list[tuple[int, int]]] = []
    for here, trigram in enumerate(_ngrams(hashes, _SEED_WORDS).tolist()):
        for there in positions.get(trigram, ())[:_MAX_REPEATS]:
            open_runs = [run for run in open_runs if here - run[-1][0] <= _MAX_GAP_WORDS + 1]
            reachable = (r for r in open_runs if -_SEED_WORDS + 1 < there - r[-1][1] <= _MAX_GAP_WORDS + 1)
            if (run := max(reachable, key=len, default=None)) is None:
                runs.append(run := [(here, there)])
                open_runs.append(run)
            last_here, last_there = run[-1]
            pairs = ((here + n, there + n) for n in range(_SEED_WORDS))
            run += [pair for pair in pairs if pair[0] > last_here and pair[1] > last_there]
    return runs


def overlap(hashes: np.ndarray, other: np.ndarray) -> Overlap | None:
    """Return what the two texts share in runs that are longer than a stock phrase."""
    pairs = [pair for run in _runs(hashes, other) if len(run) >= _MIN_RUN_WORDS for pair in run]
    if not pairs:
        return None
    here, there = (sorted(set(positions)) for positions in zip(*pairs, strict=True))
    return Overlap(len(here), len(set(hashes[here].tolist())), here[0], here[-1], there[0], there[-1])
