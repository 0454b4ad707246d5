"""A bigram model of word clusters. Common words stand alone, and the rest are clustered by context."""

import json
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from safetensors.numpy import save
from sklearn.cluster import KMeans

from speakscore.features.relevance.weights import unit
from speakscore.features.relevance.word_order import cluster_of, endings, model_path

_MIN_COUNT = 8  # of a word, and of an ending among the rarer words
_PRIOR_COUNT = 2.0  # draws the ratio of a pair that is seldom expected towards 1
_ERROR_SHARE = 0.1  # of pairs that a recogniser or a restart has spoilt


def _bigram_counts(texts: Sequence[Sequence[str]], numbers: dict[str, int]) -> np.ndarray:
    counts = np.zeros((max(numbers.values()) + 1,) * 2, np.float32)
    for text in texts:
        said = np.array([cluster_of(word, numbers) for word in text], int)
        np.add.at(counts, (said[:-1], said[1:]), 1)
    return counts


def write_word_order(texts: Sequence[Sequence[str]], language_code: str, alone: int, clustered: int) -> None:
    """The `alone` commonest spoken words of the texts get a cluster each, and the rest share `clustered`."""
    counts = Counter(chain(*texts))
    common = [word for word, count in counts.most_common() if count >= _MIN_COUNT]
    rare = Counter(ending for word, count in counts.items() if count < _MIN_COUNT for ending in endings(word))
    forms = common + [ending for ending, count in rare.items() if count >= 2 * _MIN_COUNT]
    pairs = _bigram_counts(texts, {form: number for number, form in enumerate(forms)})
    contexts = np.hstack([unit(np.sqrt(side[alone:, :alone])) for side in (pairs, pairs.T)])
    labels = [*range(alone), *alone + KMeans(clustered, n_init=1, random_state=0).fit_predict(contexts)]
    clusters = dict(zip(forms, map(int, labels), strict=True))
    seen = _bigram_counts(texts, clusters)
    expected = np.outer(seen.sum(1), seen.sum(0)) / seen.sum()
    ratios = (1 - _ERROR_SHARE) * (seen + _PRIOR_COUNT) / (expected + _PRIOR_COUNT) + _ERROR_SHARE
    members = [" ".join(form for form in forms if clusters[form] == number) for number in range(len(seen))]
    metadata = {"clusters": json.dumps(members, ensure_ascii=False)}
    model_path(language_code).write_bytes(save({"log_ratios": np.log(ratios).astype(np.float16)}, metadata))
