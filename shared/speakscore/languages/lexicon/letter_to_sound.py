"""Guesses how a word is said from its spelling. `recipes.letter_to_sound` trains the network on CMUdict.

Each letter stands for no, one or two phones. Dilated convolutions encode the letters, and a beam search
chooses their phones from left to right, given the phones of the letters before.
"""

import json
import re
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import safe_open

WEIGHTS = Path(__file__).with_name("letter_to_sound.safetensors")
LETTERS = "#abcdefghijklmnopqrstuvwxyz"  # the first marks each end of the word
DILATIONS = (1, 1, 2, 4, 1)
HISTORY = 3  # letters whose phones are looked back at
_BEAM = 3
_MAX_NATS_BEHIND = 1.0  # for a second guess to be offered


@cache
def _network() -> tuple[dict[str, np.ndarray], list[str]]:
    """The weights, and the phones of each class. In float64 every processor finds the same guess."""
    with safe_open(WEIGHTS, "numpy") as file:
        weights = {name: file.get_tensor(name).astype(np.float64) for name in file.keys()}  # noqa: SIM118
        return weights, json.loads(file.metadata()["classes"])


def _encoded(letters: str, weights: dict[str, np.ndarray]) -> np.ndarray:
    states = weights["letters.weight"][[LETTERS.index(letter) for letter in f"#{letters}#"]]
    for layer, dilation in enumerate(DILATIONS):
        centred = states - states.mean(axis=1, keepdims=True)
        normal = centred / np.sqrt(centred.var(axis=1, keepdims=True) + 1e-5)
        padded = np.pad(normal, ((dilation, dilation), (0, 0)))
        taps = np.hstack([padded[tap * dilation :][: len(states)] for tap in range(3)])
        change = taps @ weights[f"layers.{layer}.weight"].T + weights[f"layers.{layer}.bias"]
        states = states + np.maximum(change, 0)
    return states[1:-1] @ weights["hidden.weight"].T + weights["hidden.bias"]


def guesses(word: str) -> list[str]:
    """The likeliest entries of a lower-case word, the best first. A stress digit is 1 for any stress."""
    weights, classes = _network()
    paths, scores = np.zeros((1, HISTORY), int), np.zeros(1)
    for state in _encoded(re.sub("[^a-z]", "", word), weights):
        history = weights["classes.weight"][paths[:, -HISTORY:]].reshape(len(paths), -1)
        hidden = np.maximum(state + history @ weights["history.weight"].T, 0)
        logits = hidden @ weights["output.weight"].T + weights["output.bias"]
        totals = (scores[:, None] + logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)).ravel()
        best = np.argsort(-totals, kind="stable")[:_BEAM]
        paths, scores = np.column_stack([paths[best // len(classes)], best % len(classes)]), totals[best]
    likely = paths[scores >= scores[0] - _MAX_NATS_BEHIND, HISTORY:]
    return list(dict.fromkeys(" ".join(filter(None, (classes[index] for index in path))) for path in likely))
