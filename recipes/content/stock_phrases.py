"""The classifier that tells the sentences of memorised frames from those of honest answers."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from recipes.content.texts import Exchange, WrittenTexts
from recipes.content.topic import analysed
from recipes.content.words import as_layer
from speakscore.features.relevance.references import reference
from speakscore.features.relevance.word_classes import SPECIFIC

_INTERVIEW_ANSWERS = 2500


def _features(prompt: str, answer: str, min_specific: int = 0) -> list[np.ndarray]:
    _, sentences = analysed(answer, reference("question", prompt, "en"))
    return [
        sentence.stock_features
        for sentence in sentences
        if sum(token.word_class == SPECIFIC for token in sentence.tokens) >= min_specific
    ]


def fit_stock_classifier(answers: Sequence[Exchange], written: WrittenTexts) -> np.ndarray:
    """Honest answers have stock phrases too, so only their sentences with a specific word are used."""
    questions = written.questions
    frames = [
        row
        for number, frame in enumerate(written.frames)
        for question in questions[number :: len(written.frames)][:2]
        for text in (frame, frame.replace(".", ","))  # the second is cut by length alone
        for row in _features(question.prompt, text.format(keyword=question.keyword))
    ]
    spoken = [row for a in answers[:_INTERVIEW_ANSWERS] for row in _features(a.question, a.answer, 1)]
    fluent = [row for q in questions for row in _features(q.prompt, q.answer, 1)]
    groups = [(frames, True, 1.0), (spoken, False, 0.3), (fluent, False, 1.5)]  # rows, label and weight
    rows = [(row, label, weight) for members, label, weight in groups for row in members]
    features, labels, sample_weights = zip(*rows, strict=True)
    return as_layer(LogisticRegression(C=5, max_iter=500).fit(features, labels, np.array(sample_weights)))
