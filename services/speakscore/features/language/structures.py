"""The range of grammatical structures: a ridge regression on n-grams in which the topic does not show.

Function words stand for themselves. Any other word is reduced to its word class and its ending,
so "would have been cooking" and "would have been reading" are one structure.
"""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cache
from math import exp, sqrt

import msgspec
import numpy as np

from speakscore.features.language.tokens import MINUTE_TOKENS, WEIGHTS, Token
from speakscore.features.language.word_list import look_up
from speakscore.languages.en_irregular import BASE_FORMS

STRUCTURES = WEIGHTS / "structures.json"

_LONGEST_NGRAM = 3
_ENDING = re.compile(r"(ing|ed|ly|'s|(?<!s)s|er|est|ion)$")


def _shape(word: str) -> str:
    entry, ending = look_up(word), _ENDING.search(word)
    return f"{entry.classes if entry else ''}-{'ed' if word in BASE_FORMS else ending[0] if ending else ''}"


def distinct_ngrams(tokens: Sequence[Token], function_words: Container[str]) -> dict[str, int]:
    """Returns each n-gram of tokens that count, with the position at which it first ends."""
    ngrams: dict[str, int] = {}
    run: list[str] = []
    for position, token in enumerate(tokens):
        shape = token.text if token.text in function_words else _shape(token.text)
        run = [*run, shape][-_LONGEST_NGRAM:] if token.counts else []
        for start in range(len(run)):
            ngrams.setdefault(" ".join(run[start:]), position)
    return ngrams


def length_norm(tokens: Sequence[Token]) -> float:
    """Divides a sum over n-grams. Range grows with a minute of speech, and after that only with variety."""
    count = sum(token.counts for token in tokens)
    return sqrt(max(count, 1)) * max(1, count / MINUTE_TOKENS) ** 0.25


@dataclass(frozen=True)
class StructureModel:
    function_words: frozenset[str]
    weights: dict[str, float]
    intercept: float

    def contributions(self, tokens: Sequence[Token]) -> np.ndarray:
        """Returns what each token adds to the logarithm of the SST level."""
        added = np.zeros(len(tokens))
        for ngram, position in distinct_ngrams(tokens, self.function_words).items():
            added[position] += self.weights.get(ngram, 0.0)
        return added / length_norm(tokens)

    def level(self, tokens: Sequence[Token]) -> float:
        return exp(self.intercept + self.contributions(tokens).sum())


@cache
def structure_model() -> StructureModel:
    return msgspec.json.decode(STRUCTURES.read_bytes(), type=StructureModel)
