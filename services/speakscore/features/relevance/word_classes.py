"""Tells words that name a subject from those that would fit any subject.

A neutral word is a function word or a word of test instructions ("the", "describe", "picture"). A general
word judges or argues ("important", "advantage"). Every other word is specific ("grandmother", "rent").
"""

import json
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from speakscore.features.relevance.weights import FOLDER, encode, linear, weights
from speakscore.languages import get_language

CLASSES = ("neutral", "general", "specific")
NEUTRAL, GENERAL, SPECIFIC = range(len(CLASSES))


def lexicon_path(language_code: str) -> Path:
    return FOLDER / f"{language_code}-word-classes.json"


@cache
def lexicon(language_code: str) -> dict[str, int]:
    """The class of each common word. A language may have no such list."""
    path = lexicon_path(language_code)
    listed = json.loads(path.read_bytes()) if path.exists() else {}
    return {word: CLASSES.index(name) for name, words in listed.items() for word in words.split()}


@lru_cache(20_000)
def word_class(spoken_word: str, language_code: str) -> int:
    """The class from the lexicon, or for an unlisted word from a classifier on its embedding."""
    language, listed = get_language(language_code), lexicon(language_code)
    if spoken_word in language.fillers:
        return NEUTRAL
    for form in (spoken_word, language.stem(spoken_word)):
        if form in listed:
            return listed[form]
    return int(np.argmax(linear(encode(spoken_word, language_code), weights(language_code)["word_class"])))
