"""Decides how far an answer, and each of its sentences, is about a reference.

Sentence vectors are compared as they are, and after projections that were trained to bring an answer close to
its question. The first sentence is also set apart from the rest, since a memorised talk may follow an opening
on the topic. A small network weighs these similarities.
"""

from collections.abc import Sequence

import numpy as np

from speakscore.features.relevance.references import TaskText
from speakscore.features.relevance.sentences import Sentence
from speakscore.features.relevance.weights import Weights, linear, sigmoid, unit
from speakscore.features.relevance.word_classes import SPECIFIC

# Cosines of two sentences: up to the first they are unrelated, and from the second one continues the other.
_LINK_COSINES = (0.15, 0.35)


def masked_stems(references: Sequence[TaskText]) -> set[str]:
    """The words that are counted as words, and kept out of the sentence vectors."""
    return {
        stem for reference in references if reference.kind != "sample" for stem in reference.subject_stems
    }


def _projected_reference(reference: TaskText, weights: Weights) -> np.ndarray:
    return unit(linear(reference.vector, weights["answer" if reference.kind == "sample" else "question"]))


def topic_features(
    sentences: Sequence[Sentence], reference: TaskText, whole_similarity: float, weights: Weights
) -> np.ndarray:
    """The network's inputs. `whole_similarity` is that of the unmasked answer, taken as one text."""
    vectors = np.array([sentence.vector for sentence in sentences])
    lengths = np.array([len(sentence.tokens) for sentence in sentences])
    rest = slice(min(1, len(sentences) - 1), None)
    rest_sum = lengths[rest] @ vectors[rest]
    parts = unit(np.array([lengths @ vectors, vectors[0], rest_sum]))  # all, the first and the rest
    projected, target = unit(linear(parts, weights["answer"])), _projected_reference(reference, weights)
    mean_answer, mean_question = weights["mean_answer"], weights["mean_question"]
    shared = [sentence.stems & reference.subject_stems for sentence in sentences]
    specific = {token.stem for s in sentences for token in s.tokens if token.word_class == SPECIFIC}
    similarities = [
        whole_similarity,
        *parts @ reference.vector,
        *parts @ reference.subject_vector,
        *unit(parts - mean_answer) @ unit(reference.vector - mean_question),
        *projected @ target,
        (vectors @ reference.vector).max(),
        (vectors[rest] @ reference.vector).max(),
        (unit(linear(vectors[rest], weights["answer"])) @ target).max(),
    ]
    cohesion = [
        parts[1] @ parts[2],
        projected[1] @ projected[2],
        np.linalg.norm(rest_sum) / lengths[rest].sum(),
    ]
    shared_words = [
        bool(shared[0]),
        min(sum(map(bool, shared[rest])), 3),
        np.log1p(len(set().union(*shared))),
        np.log1p(len(set().union(*shared[rest]))),
    ]
    of_answer = [
        len(sentences) == 1,
        np.log(min(lengths.sum(), 120)),  # few answers of the corpus are longer
        np.log1p(min(len(specific - reference.subject_stems), 30)),
        parts[2] @ mean_answer,
    ]
    of_reference = [
        reference.kind == "keywords",
        reference.kind == "sample",
        reference.specific_words > 0,
        np.log1p(min(reference.specific_words, 30)),
        min(reference.general_words, 2),
        reference.vector @ mean_question,
        reference.vector @ mean_answer,
    ]
    return np.array([*similarities, *cohesion, *shared_words, *of_answer, *of_reference], np.float32)


def off_topic_score(features: np.ndarray, weights: Weights) -> float:
    """From 0 to 1, shifted so that about 2% of real answers pass 0.5 under their own question."""
    return sigmoid(linear(np.maximum(linear(features, weights["hidden"]), 0), weights["output"]))


def projected_similarities(
    sentences: Sequence[Sentence], reference: TaskText, weights: Weights
) -> np.ndarray:
    vectors = np.array([sentence.vector for sentence in sentences])
    return unit(linear(vectors, weights["answer"])) @ _projected_reference(reference, weights)


def sentence_relevance(
    sentences: Sequence[Sentence], references: Sequence[TaskText], weights: Weights
) -> np.ndarray:
    """From 0 to 1: a sentence is near a reference, or it continues an earlier sentence that is relevant."""
    nearest = np.max([projected_similarities(sentences, r, weights) for r in references], axis=0)
    relevance = np.interp(nearest, weights["sentence_limits"], (0, 1))
    vectors = np.array([sentence.vector for sentence in sentences])
    links = np.interp(vectors @ vectors.T, _LINK_COSINES, (0, 1))
    for index in range(1, len(sentences)):
        relevance[index] = max(relevance[index], (relevance[:index] * links[index, :index]).max())
    return relevance
