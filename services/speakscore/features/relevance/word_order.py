"""How much likelier words are in their order than shuffled, by a bigram model of word clusters."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import safe_open

from speakscore.features.relevance.weights import FOLDER

_MAX_ENDING = 3


def model_path(language_code: str) -> Path:
    return FOLDER / f"{language_code}-word-order.safetensors"


def endings(word: str) -> list[str]:
    """What stands for a word outside the vocabulary, from the most telling down to a bare hyphen."""
    return [f"-{word[len(word) - size :]}" for size in range(min(_MAX_ENDING, len(word)), -1, -1)]


def cluster_of(word: str, clusters: Mapping[str, int]) -> int:
    return next(clusters[form] for form in (word, *endings(word)) if form in clusters)


@cache
def _model(language_code: str) -> tuple[dict[str, int], np.ndarray]:
    """Each word's cluster, and for two clusters P(second | first) / P(second)."""
    file = safe_open(model_path(language_code), "numpy")
    members = json.loads(file.metadata()["clusters"])
    clusters = {word: number for number, words in enumerate(members) for word in words.split()}
    return clusters, np.exp(file.get_tensor("log_ratios").astype(np.float32))


def word_order(spoken_words: Sequence[str], language_code: str) -> float | None:
    """The log likelihood ratio for each word, in nats: above 0 for sentences, below for shuffled words.

    Each word is set against all the answer's words that could have stood there, so rare words cost nothing,
    and a list of nouns is near 0. None where the language has no model.
    """
    if len(spoken_words) < 2 or not model_path(language_code).exists():
        return None
    clusters, ratios = _model(language_code)
    said = np.array([cluster_of(word, clusters) for word in spoken_words])
    shuffled = ratios @ np.bincount(said, minlength=len(ratios)) / len(said)
    return float(np.log(ratios[said[:-1], said[1:]] / shuffled[said[:-1]]).mean())
