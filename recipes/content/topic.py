"""Fits the projections and the topic network."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from recipes.content.examples import FOLDS, Example, fold_of
from recipes.content.projections import fit_projections
from recipes.content.texts import Exchange
from speakscore.features.relevance.references import TaskText, reference
from speakscore.features.relevance.sentences import Sentence, embedded_sentences, own_text, own_tokens
from speakscore.features.relevance.topic import masked_stems, projected_similarities, topic_features
from speakscore.features.relevance.weights import Weights, linear, unit
from speakscore.features.text_encoder import similarity
from speakscore.languages import get_language
from speakscore.languages.echo import echoed_words

_FLAGGED_SHARE = 0.024  # of honest answers to questions that name a subject; other questions flag none
_NETWORKS, _UNITS = 6, 24


def analysed(answer: str, given: TaskText) -> tuple[str, list[Sentence]]:
    """The answer's own text, and its sentences."""
    language = get_language("en")
    words = language.split(answer)
    echoed = echoed_words(words, given.text if given.kind == "question" else "", language)
    tokens = own_tokens(words, echoed, language)
    return own_text(words, echoed, language), embedded_sentences(
        words, tokens, masked_stems([given]), language
    )


def fit_fold_projections(answers: Sequence[Exchange]) -> list[Weights]:
    """One set without each fold's speakers, and last the set from all of them."""
    rows = []
    for answer in answers:
        question = reference("question", answer.question, "en")
        if not answer.picture and question.subject_stems and len(answer.question.split()) >= 3:
            _, sentences = analysed(answer.answer, question)
            if scaled := [len(sentence.tokens) * sentence.vector for sentence in sentences]:
                views = unit(np.array([sum(scaled), sum(scaled[1:] or scaled)]))
                rows.append((fold_of(answer), question.vector, views))
    folds, questions, vectors = map(np.array, zip(*rows, strict=True))
    means = {"mean_question": questions.mean(0), "mean_answer": vectors[:, 0].mean(0)}
    return [means | fit_projections(questions[folds != k], vectors[folds != k]) for k in range(FOLDS + 1)]


def measure_examples(
    examples: Sequence[Example], by_fold: Sequence[Weights], language_code: str
) -> pd.DataFrame:
    """The examples with their features. `language_code` chooses the encoder for the text as a whole."""
    rows = []
    for example in examples:
        given, weights = example.reference, by_fold[example.fold]
        text, sentences = analysed(example.answer, given)
        if sentences:
            features = topic_features(sentences, given, similarity(given.text, text, language_code), weights)
            similarities = projected_similarities(sentences, given, weights)
            rows.append(vars(example) | {"features": features, "similarities": similarities})
    return pd.DataFrame(rows)


def _fit_network(table: pd.DataFrame) -> Weights:
    """Several small networks, joined into one wide one that gives the mean of their log odds."""
    scaler = StandardScaler()
    inputs = scaler.fit_transform(np.stack(table.features))
    # Model-written honest answers are few, and they alone show fluent speech on prompts like an exam's.
    sample_weights = np.where((table.source == "written") & (table.kind == "honest"), 2.0, 1.0)
    networks = [
        MLPClassifier(
            (_UNITS,), alpha=0.15, batch_size=256, learning_rate_init=0.004, max_iter=40, random_state=seed
        ).fit(inputs, table.kind != "honest", sample_weights)
        for seed in range(_NETWORKS)
    ]
    hidden = np.hstack([network.coefs_[0] for network in networks]) / scaler.scale_[:, None]
    bias = np.concatenate([network.intercepts_[0] for network in networks]) - scaler.mean_ @ hidden
    output = [
        *np.vstack([network.coefs_[1] for network in networks]),
        sum(n.intercepts_[1] for n in networks),
    ]
    return {"hidden": np.vstack([hidden, bias]), "output": np.ravel(output) / _NETWORKS}


def fit_topic_network(table: pd.DataFrame) -> Weights:
    """The threshold comes from out-of-fold scores, whose shares of flagged answers are printed."""
    log_odds = np.zeros(len(table))
    for fold in range(FOLDS):
        held_out = (table.fold == fold).to_numpy()
        network = _fit_network(table[~held_out])
        hidden = np.maximum(linear(np.stack(table.features[held_out]), network["hidden"]), 0)
        log_odds[held_out] = linear(hidden, network["output"])
    honest, other = ((table.source == "interview") & (table.kind == kind) for kind in ("honest", "other"))
    threshold = np.quantile(log_odds[honest], 1 - _FLAGGED_SHARE)
    flagged = table.assign(flagged=log_odds > threshold).groupby(["source", "kind"]).flagged
    print(flagged.agg(["size", "mean"]).round(3))
    network = _fit_network(table)
    network["output"][-1] -= threshold
    # A sentence earns nothing at an unrelated answer's median, and all from an honest answer's lower third.
    limits = [
        np.quantile(np.concatenate([*table.similarities[rows]]), q)
        for rows, q in ((other, 0.5), (honest, 1 / 3))
    ]
    return network | {"sentence_limits": np.array(limits)}
