"""Cuts an answer's own words into sentences, and embeds each without the words that the task gave."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from speakscore.features.relevance.weights import encode
from speakscore.features.relevance.word_classes import GENERAL, SPECIFIC, word_class
from speakscore.inference.cores import map_on_idle_cores
from speakscore.languages import Language

# A recogniser's punctuation is unreliable, so a sentence's length is bounded.
_MIN_WORDS, _MAX_WORDS = 6, 20
_MIN_LAST_WORDS = 4  # fewer join the sentence before
_ENDS = tuple(".?!。？！")


@dataclass(frozen=True)
class AnswerToken:
    word: int  # index of the written word in the answer
    spoken: str
    stem: str
    word_class: int


@dataclass(frozen=True)
class Sentence:
    tokens: tuple[AnswerToken, ...]
    vector: np.ndarray

    @property
    def stems(self) -> set[str]:
        return {token.stem for token in self.tokens}

    @property
    def stock_features(self) -> np.ndarray:
        """The inputs of the classifier that tells a stock phrase from a sentence that says something."""
        classes = [token.word_class for token in self.tokens]
        shares = [classes.count(wanted) / len(classes) for wanted in (GENERAL, SPECIFIC)]
        return np.concatenate([self.vector, shares])


def own_tokens(words: Sequence[str], echoed: Collection[int], language: Language) -> list[AnswerToken]:
    """The spoken words that are neither fillers nor echoed from the prompt."""
    return [
        AnswerToken(index, spoken, language.stem(spoken), word_class(spoken, language.code))
        for index, word in enumerate(words)
        for spoken in language.spoken(word)
        if index not in echoed and spoken not in language.fillers
    ]


def _split(words: Sequence[str], tokens: Sequence[AnswerToken]) -> list[list[AnswerToken]]:
    sentences: list[list[AnswerToken]] = []
    for token in tokens:
        last = sentences[-1] if sentences else []
        ended = len(last) >= _MAX_WORDS or (len(last) >= _MIN_WORDS and words[last[-1].word].endswith(_ENDS))
        if not last or (ended and token.word != last[-1].word):
            sentences.append([])
        sentences[-1].append(token)
    if len(sentences) > 1 and len(sentences[-1]) < _MIN_LAST_WORDS:
        sentences[-2:] = [sentences[-2] + sentences[-1]]
    return sentences


def embedded_sentences(
    words: Sequence[str], tokens: Sequence[AnswerToken], masked_stems: Collection[str], language: Language
) -> list[Sentence]:
    """Words with the masked stems are left out of the vectors, so a keyword that is dropped in moves none."""

    def embedded(members: Sequence[AnswerToken]) -> Sentence:
        kept = dict.fromkeys(token.word for token in members if token.stem not in masked_stems)
        text = language.joiner.join(words[index] for index in kept)
        return Sentence(tuple(members), encode(text, language.code))

    return map_on_idle_cores(embedded, _split(words, tokens))


def own_text(words: Sequence[str], echoed: Collection[int], language: Language) -> str:
    return language.joiner.join(word for index, word in enumerate(words) if index not in echoed)
