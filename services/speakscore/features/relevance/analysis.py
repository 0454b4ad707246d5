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
from speakscore.features.relevance.weights import weights
from speakscore.features.relevance.word_classes import GENERAL, SPECIFIC
from speakscore.features.text_encoder import similarity
from speakscore.languages import get_language
from speakscore.languages.echo import echoed_words
from speakscore.languages.phrases import find_phrases, stems
from speakscore.records import Task

_GIVEN_WEIGHT = 0.5  # of all the prompt's words together, where the speaker's own sentences use them


@dataclass(frozen=True)
class Detail:
    """A specific word. Each counts once, in its best sentence."""

    word: int
    weight: float  # below 1 in a sentence of mostly general words
    relevant_weight: float  # times that sentence's relevance


@dataclass(frozen=True)
class Analysis:
    details: Sequence[Detail] = ()
    sentences: Sequence[Sentence] = ()
    relevance: Sequence[float] = ()  # of each sentence, from 0 to 1
    off_topic_score: float = 0.0  # also where nothing in the task names a subject


def _details(sentences: Sequence[Sentence], relevance: Sequence[float], given: set[str]) -> list[Detail]:
    best: dict[str, Detail] = {}
    for sentence, its_relevance in zip(sentences, relevance, strict=True):
        specific = [token for token in sentence.tokens if token.word_class == SPECIFIC]
        general = sum(token.word_class == GENERAL for token in sentence.tokens)
        for token in specific:
            key, full = ("", _GIVEN_WEIGHT) if token.stem in given else (token.stem, 1.0)
            weight = full * min(1.0, 2 * len(specific) / (len(specific) + general))
            detail = Detail(token.word, weight, weight * its_relevance)
            if key not in best or detail.relevant_weight > best[key].relevant_weight:
                best[key] = detail
    return sorted(best.values(), key=lambda detail: detail.word)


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
    language = get_language(task.language)
    echoed = echoed_words(words, task.prompt or "", language)
    if not (tokens := own_tokens(words, echoed, language)):
        return Analysis()
    # Any sentence that has a required word is on its topic.
    is_free = task.one_sentence and find_phrases(task.keywords, language.joiner.join(words), language)
    given = [] if is_free else references(task)
    sentences = embedded_sentences(words, tokens, masked_stems(given), language)
    relevance, score = np.ones(len(sentences)), 0.0
    if given:
        relevance = sentence_relevance(sentences, given, weights(task.language))
        score = _off_topic_score(sentences, own_text(words, echoed, language), given, task.language)
    shown = set(stems(task.prompt or "", language))
    return Analysis(_details(sentences, relevance.tolist(), shown), sentences, relevance.tolist(), score)
