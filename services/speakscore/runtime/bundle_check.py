"""Proves that a bundle scores before it is stored, on a constructed answer that needs no speech model."""

import numpy as np

from speakscore.features.families import FAMILIES, check_families
from speakscore.models.bundle import Bundle, BundleError
from speakscore.models.measures import MEASURES
from speakscore.monitoring.reference import Reference
from speakscore.records import (
    Features,
    FeatureTable,
    FramePredictions,
    Interval,
    Phone,
    Recognition,
    Span,
    Task,
    TextAlignment,
    Word,
)
from speakscore.result import Score
from speakscore.scoring.scorers.base import ScorerInput
from speakscore.scoring.scorers.registry import SCORERS, run_scorers

_WORD_COUNT = 60
_WIDTH = 512  # of a layer of the default recogniser


def _recognition(with_text: bool) -> Recognition:
    """One span of equal words, with arrays of the shapes that the ASR stage gives."""
    words = tuple(Word("a", n, n + 1, 1.0, (Phone("AH", n, n + 1, 0.0),)) for n in range(_WORD_COUNT))
    predictions = FramePredictions(np.zeros((1, 4)), np.zeros(len(words)))
    text_alignment = TextAlignment(words, np.zeros((len(words), 5 * _WIDTH)), 0.0, predictions)
    return Recognition(
        speech_intervals=(Interval(0, len(words)),),
        words=words,
        spans=(Span(0, len(words), np.zeros(12 * _WIDTH)),),
        embeddings=np.zeros((len(words), 2 * _WIDTH)),
        predictions=predictions,
        text_alignment=text_alignment if with_text else None,
    )


def _features(bundle: Bundle) -> Features:
    tables = {}
    for family in bundle.manifest.recipe.families:
        names = FAMILIES[family].names or tuple(bundle.document("features")[family])
        tables[family] = FeatureTable(names, np.ones((1, len(names))))
    return Features(dict.fromkeys(MEASURES, 1.0) | {"word_count": _WORD_COUNT}, tables)


def _check_scores(bundle: Bundle) -> None:
    features, scores = _features(bundle), dict[str, Score]()
    for task in (Task(text="a", keywords=("a",)), Task(prompt="Describe your town.", keywords=("town",))):
        answer = ScorerInput(_recognition(bool(task.text)), features, task)
        scores |= run_scorers(answer, bundle).scores
    for trait in bundle.manifest.traits:
        if trait not in scores or not np.isfinite([scores[trait].low, scores[trait].high]).all():
            raise BundleError(f"The bundle gives no score for its trait {trait!r}.")


def check_bundle(bundle: Bundle) -> None:
    """Raise `BundleError` unless the bundle scores all its traits and its drift reference loads."""
    check_families(bundle.manifest.recipe.families)
    if unknown := [name for name in bundle.manifest.scorers if name not in SCORERS]:
        raise BundleError(f"There is no scorer {unknown[0]!r}. The scorers are: {', '.join(SCORERS)}.")
    try:
        _check_scores(bundle)
    except (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise BundleError(f"The bundle's files do not fit together, so it cannot score: {error!r}") from error
    try:
        Reference.model_validate(bundle.document("reference"))
    except ValueError as error:
        raise BundleError(f"The bundle's reference.json is not a drift reference: {error}") from error
