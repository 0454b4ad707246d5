"""Analyses what an answer says, from its written words alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from speakscore.features.relevance.references import TaskText, reference, references
from speakscore.features.relevance.sentences import (
    AnswerToken,
    Sentence,
    embedded_sentences,
    own_text,
    own_tokens,
)
from speakscore.features.relevance.topic import (
    masked_stems,
    off_topic_score,
    sentence_relevance,
    topic_features,
)
from speakscore.features.relevance.weights import linear, sigmoid, weights
from speakscore.features.relevance.word_classes import GENERAL, NEUTRAL, SPECIFIC
from speakscore.features.text_encoder import similarity
from speakscore.languages import get_language
from speakscore.languages.echo import echoed_words
from speakscore.languages.phrases import find_phrases, stems
from speakscore.records import Task

# What a different word adds to the detail. Honest speech can be vague, so every class of word adds some.
_DETAIL_BY_CLASS = {NEUTRAL: 0.12, GENERAL: 0.3, SPECIFIC: 1.0}
_PROMPT_DETAIL = 0.5  # of the prompt's specific words together, where the speaker's own sentences use them
# Up to the first value a sentence counts in full, and from the second not at all.
_STOCK_PROBABILITIES, _NON_ANSWER_COSINES = (0.04, 0.2), (0.25, 0.4)
# The multilingual encoder matches their translations too.
_NON_ANSWERS = ("I don't know what to say.", "Sorry, I can't answer this question.")


@dataclass(frozen=True)
class Analysis:
    """Each array has a value from 0 to 1 for each sentence."""

    sentences: Sequence[Sentence]
    originality: np.ndarray  # 0 for a stock phrase, which would fit any subject
    relevance: np.ndarray
    off_topic_score: float  # 0 where nothing in the task names a subject
    prompt_stems: frozenset[str]

    def details(self, sentence_weights: np.ndarray) -> dict[AnswerToken, float]:
        """What each different word adds, in the sentence where it adds most."""
        best: dict[str, tuple[AnswerToken, float]] = {}
        for sentence, weight in zip(self.sentences, sentence_weights.tolist(), strict=True):
            for token in sentence.tokens:
                key, detail = token.stem, _DETAIL_BY_CLASS[token.word_class]
                if token.word_class == SPECIFIC and token.stem in self.prompt_stems:
                    key, detail = "", _PROMPT_DETAIL
                if key not in best or detail * weight > best[key][1]:
                    best[key] = token, detail * weight
        return dict(best.values())


def _originality(sentences: Sequence[Sentence], code: str) -> np.ndarray:
    stock = [sigmoid(linear(s.stock_features, weights(code)["stock_phrase"])) for s in sentences]
    non_answers = np.array([reference("sample", text, code).vector for text in _NON_ANSWERS])
    cosines = [(non_answers @ sentence.vector).max() for sentence in sentences]
    return np.interp(stock, _STOCK_PROBABILITIES, (1, 0)) * np.interp(cosines, _NON_ANSWER_COSINES, (1, 0))


def _off_topic_score(sentences: Sequence[Sentence], text: str, given: Sequence[TaskText], code: str) -> float:
    """An answer that fits any one reference is on topic. Of the samples, the closest stands for all."""
    pairs = [(similarity(source.text, text, code), source) for source in given]
    samples = sorted((pair for pair in pairs if pair[1].kind == "sample"), key=lambda pair: pair[0])
    return min(
        off_topic_score(topic_features(sentences, source, whole, weights(code)), weights(code))
        for whole, source in [*(pair for pair in pairs if pair[1].kind != "sample"), *samples[-1:]]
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
