"""The error tagger: how likely each word is to be an error, and of which kind."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from safetensors import safe_open

from speakscore.features.language.encoder import TAGGER
from speakscore.features.language.tokens import Token
from speakscore.records import ErrorMark

_NOT_ERRORS = 2  # the first labels: a correct word, and one that the recogniser got wrong
_MARK_PROBABILITY = 0.85  # chosen on tagged speakers that the tagger was not trained on
_SURE_CONFIDENCE = 0.8  # the recogniser's; above it, 93% of learners' words in speechocean762 are right
_SURE_NEIGHBOUR_CONFIDENCE = 0.4
_LEAST_WEIGHT = 0.2


@cache
def _head() -> tuple[np.ndarray, np.ndarray, list[str]]:
    with safe_open(TAGGER, "numpy") as file:
        weight, bias = (file.get_tensor(f"head.{name}").astype(np.float32) for name in ("weight", "bias"))
        return weight, bias, json.loads(file.metadata()["labels"])[_NOT_ERRORS:]


@dataclass(frozen=True)
class Tags:
    """Each array has a value for each token."""

    probabilities: np.ndarray  # of an error
    kinds: Sequence[str]  # the likeliest, were it one
    trust: np.ndarray  # 1 where the recogniser was sure of the word and of its neighbours, and less elsewhere

    def __getitem__(self, tokens: slice) -> "Tags":
        return Tags(self.probabilities[tokens], self.kinds[tokens], self.trust[tokens])


def _trust(tokens: Sequence[Token]) -> np.ndarray:
    """A misrecognised word makes the words beside it look wrong too."""
    confidences = np.pad([token.word.confidence for token in tokens], 1, constant_values=1)
    beside = np.minimum(confidences[:-2], confidences[2:]) / _SURE_NEIGHBOUR_CONFIDENCE
    return np.clip(np.minimum(confidences[1:-1] / _SURE_CONFIDENCE, beside), _LEAST_WEIGHT, 1)


def tag(tokens: Sequence[Token], states: np.ndarray) -> Tags:
    weight, bias, kinds = _head()
    logits = states[:, -1] @ weight.T + bias
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    by_kind = (odds / odds.sum(axis=1, keepdims=True))[:, _NOT_ERRORS:]
    return Tags(by_kind.sum(axis=1), [kinds[best] for best in by_kind.argmax(axis=1)], _trust(tokens))


def error_rate(tokens: Sequence[Token], tags: Tags) -> float:
    """The expected number of wrong words in 100. A word weighs less where it may be misrecognised."""
    weights = tags.trust * [token.counts for token in tokens]
    return 100 * float(np.average(tags.probabilities, weights=weights))


def error_marks(
    tokens: Sequence[Token], tags: Tags, least_probability: float = _MARK_PROBABILITY
) -> list[ErrorMark]:
    """The errors of which both tagger and recogniser are sure. Neighbours of one kind make one mark."""
    marks: list[ErrorMark] = []
    for position in np.flatnonzero((tags.probabilities >= least_probability) & (tags.trust == 1)).tolist():
        token, kind = tokens[position], tags.kinds[position]
        if not token.counts or (marks and marks[-1].last_word == token.index):
            continue
        continues = marks and marks[-1].kind == kind and marks[-1].last_word == token.index - 1
        marks.append(ErrorMark(marks.pop().first_word if continues else token.index, token.index, kind))
    return marks
