"""The feature stage: from a recognised answer to its readable measures and a model's features."""

from collections.abc import Callable

import numpy as np

from speakscore.extras import is_installed
from speakscore.features.families import FAMILIES, check_families
from speakscore.features.language import encoder as language_encoder
from speakscore.features.language_model import trigram_model
from speakscore.features.relevance.weights import encoder_name
from speakscore.features.segment import AnswerAnalysis, Family, Segment, Values
from speakscore.features.text_encoder import fetch_embedder, fetch_sentence_encoder
from speakscore.features.vocabulary import fetch_word_list, zipf_frequencies
from speakscore.languages import get_language
from speakscore.languages.en import pronunciations
from speakscore.languages.phrases import plain_task
from speakscore.models.libraries import require_libraries
from speakscore.preemption import checkpoint
from speakscore.records import Features, FeatureTable, Recipe, Recognition, Task


def prepare(language_code: str = "en") -> None:
    """Download the models that the features can need, without loading them."""
    code = get_language(language_code).code
    fetch_embedder(code)
    fetch_sentence_encoder(encoder_name(code))
    fetch_word_list(code)
    if code == "en":
        language_encoder.converted()


def warm() -> None:
    """Load what every English answer needs."""
    if is_installed("pocketsphinx"):
        trigram_model()
    zipf_frequencies("en")
    pronunciations("a")


def _values(family: Family, segment: Segment) -> Values:
    checkpoint()
    return family.measure(segment)


def _table(family: Family, rows: list[Values]) -> FeatureTable:
    names = family.names or tuple(rows[0] if rows else ())
    values = np.array([[row.get(name, 0.0) for name in names] for row in rows], np.float32)
    return FeatureTable(names, values.reshape(len(rows), len(names)))


def measure(
    recognition: Recognition, task: Task, recipe: Recipe, samples: Callable[[], np.ndarray]
) -> Features:
    check_families(recipe.families)
    require_libraries(recipe, task.language)
    if not recognition.words:
        return Features()
    if recipe.aligner == "mora":  # a stored recipe's features must not change
        task = plain_task(task)
    whole = Segment(AnswerAnalysis(recognition, task, samples))
    readable = {name: _values(family, whole) for name, family in FAMILIES.items() if family.readable}
    described = {name: describe(whole) for name in recipe.families if (describe := FAMILIES[name].describe)}
    readable |= {name: part.measures for name, part in described.items()}
    segments = (
        [Segment(whole.answer, span) for span in recognition.spans] if recipe.unit == "span" else [whole]
    )
    tables = {}
    for name in recipe.families:
        family = FAMILIES[name]
        rows = [readable[name] if s is whole and name in readable else _values(family, s) for s in segments]
        tables[name] = _table(family, rows)
    measures = {name: float(value) for values in readable.values() for name, value in values.items()}
    words = {name: indices for part in described.values() for name, indices in part.measure_words.items()}
    marks = tuple(mark for part in described.values() for mark in part.error_marks)
    return Features(measures, tables, words, marks)
