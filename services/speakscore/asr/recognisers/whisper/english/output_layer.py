"""The decoder's output layer, which computes true logits only for a shortlist of tokens."""

from pathlib import Path

import numpy as np

from speakscore.asr.recognisers.whisper.english.numerals import MIN_PROBABILITY
from speakscore.inference.compiled import compiled

_SHORTLIST = 256  # it holds all but about one in a thousand of the tokens within 2 nats of the likeliest


@compiled("nnan", "nsz")
def _shortlist(rough: np.ndarray, size: int) -> np.ndarray:
    """The indices of about the `size` highest rough logits, and the last index, which is the end token's."""
    high = rough[0]
    for index in range(len(rough)):
        high = max(high, rough[index])
    low = high - np.float32(14)
    for _ in range(6):
        middle, count = (low + high) / np.float32(2), np.int32(0)
        for index in range(len(rough)):
            count += np.int32(rough[index] > middle)
        low, high = (middle, high) if count > size else (low, middle)
    chosen, length = np.empty(len(rough), np.int64), 0
    for index in range(len(rough) - 1):
        if rough[index] > low:
            chosen[length] = index
            length += 1
    chosen[length] = len(rough) - 1
    return chosen[: length + 1]


@compiled("reassoc", "contract")
def _logits(state: np.ndarray, ids: np.ndarray, embeddings: np.ndarray, scales: np.ndarray) -> np.ndarray:
    logits = np.empty(len(ids), np.float32)
    for index in range(len(ids)):
        embedding, total = embeddings[ids[index]], np.float32(0)
        for d in range(len(state)):
            total += state[d] * np.float32(embedding[d])
        logits[index] = total * scales[ids[index]]
    return logits


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    logits = logits - logits.max()
    return logits - np.log(np.exp(logits).sum())


class OutputLayer:
    def __init__(self, folder: Path) -> None:
        self._vocabulary, self._embeddings, self._scales, self._starts_numeral, self._number_words = (
            np.asarray(np.load(folder / f"{name}.npy", "r"))
            for name in ("vocabulary", "embeddings", "embedding_scales", "starts_numeral", "number_words")
        )
        self._numbers = {*np.flatnonzero(self._starts_numeral).tolist(), *self._number_words.tolist()}

    def shortlist(self, rough_logits: np.ndarray) -> np.ndarray:
        """The ids of the tokens that may be likely. The end token is the last."""
        return self._vocabulary[_shortlist(rough_logits, _SHORTLIST)]

    def is_number(self, token: int) -> bool:
        return token in self._numbers

    def log_probabilities(self, state: np.ndarray, ids: np.ndarray) -> np.ndarray:
        """The log probability of each of these tokens, given that one of them comes next."""
        return _log_softmax(_logits(state, ids, self._embeddings, self._scales))

    def continuations(self, state: np.ndarray, ids: np.ndarray, within_nats: float) -> dict[int, float]:
        """The log probability of each token that is nearly the likeliest.

        Where a numeral is likely, the number words together count as being as likely.
        """
        values = self.log_probabilities(state, ids)
        floor = values.max() - within_nats
        near = np.flatnonzero(values > floor)
        options = dict(zip(ids[near].tolist(), values[near].tolist(), strict=True))
        if (numeral := np.exp(values[self._starts_numeral[ids]]).sum()) > MIN_PROBABILITY:
            spelt = self.log_probabilities(state, self._number_words) + np.log(numeral)
            for token, value in zip(self._number_words.tolist(), spelt.tolist(), strict=True):
                if value > options.get(token, floor):
                    options[token] = value
        return options
