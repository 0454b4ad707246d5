"""Analyses what an answer says, from its written words alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from speakscore.features.relevance.references import Reference, references
from speakscore.features.relevance.sentences import Sentence, embedded_sentences, own_text, own_tokens
from speakscore.features.relevance.topic import (
    masked_stems,
    off_topic_score,
    sentence_relevance,
    topic_features,
)
from speakscore.features.relevance.weights import linear, sigmoid, weights
from speakscore.features.relevance.word_classes import SPECIFIC
from speakscore.features.text_encoder import similarity
from speakscore.languages import get_language
from speakscore.languages.echo import echoed_words
from speakscore.languages.phrases import find_phrases, stems
from speakscore.records import Task

_GIVEN_WEIGHT = 0.5  # of all the prompt's words together, where the speaker's own sentences use them
_STOCK_PROBABILITIES = (
    0.08,
    0.35,
)  # up to the first a sentence counts in full, and from the second not at all


@dataclass(frozen=True)
class Analysis:
    """Each array has a value from 0 to 1 for each sentence."""

    sentences: Sequence[Sentence]
    originality: np.ndarray  # 0 for a stock phrase, which would fit any subject
    relevance: np.ndarray
    off_topic_score: float  # 0 where nothing in the task names a subject
    prompt_stems: frozenset[str]

    def specific_words(self, sentence_weights: np.ndarray) -> dict[int, float]:
        """The weight of each different specific word, by its index in the sentence that weighs most."""
        best: dict[str, tuple[int, float]] = {}
        for sentence, weight in zip(self.sentences, sentence_weights.tolist(), strict=True):
            for token in (token for token in sentence.tokens if token.word_class == SPECIFIC):
                key, share = ("", _GIVEN_WEIGHT) if token.stem in self.prompt_stems else (token.stem, 1.0)
                if share * weight > best.get(key, (0, 0.0))[1]:
                    best[key] = token.word, share * weight
        return dict(sorted(best.values()))


def _originality(sentences: Sequence[Sentence], code: str) -> np.ndarray:
    stock = [
        sigmoid(linear(sentence.stock_features, weights(code)["stock_phrase"])) for sentence in sentences
    ]
    return np.interp(stock, _STOCK_PROBABILITIES, (1, 0))


def _off_topic_score(
    sentences: Sequence[Sentence], text: str, given: Sequence[Reference], code: str
) -> float:
    """An answer that fits any one reference is on topic. Of the samples, the closest stands for all."""
    pairs = [(similarity(reference.text, text, code), reference) for reference in given]
    samples = sorted((pair for pair in pairs if pair[1].kind == "sample"), key=lambda pair: pair[0])
    return min(
        off_topic_score(topic_features(sentences, reference, whole, weights(code)), weights(code))
        for whole, reference in [*(pair for pair in pairs if pair[1].kind != "sample"), *samples[-1:]]
    )


def analyse(words: Sequence[str], task: Task) -> Analysis:
    language, code = get_language(task.language), task.language
    echoed = echoed_words(words, task.prompt or "", language)
    # Any sentence that has a required word does its task.
    is_free = task.one_sentence and find_phrases(task.keywords, language.joiner.join(words), language)
    given = [] if is_free else references(task)
    sentences = embedded_sentences(words, own_tokens(words, echoed, language), masked_stems(given), language)
    originality = np.ones(len(sentences)) if is_free else _originality(sentences, code)
    relevance, score = np.ones(len(sentences)), 0.0
    if given and sentences:
        relevance = sentence_relevance(sentences, given, weights(code))
        score = _off_topic_score(sentences, own_text(words, echoed, language), given, code)
    return Analysis(sentences, originality, relevance, score, frozenset(stems(task.prompt or "", language)))
