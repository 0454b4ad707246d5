"""Feature version 1's miscue classifier: boosted trees, for the words that the transcript lacks."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
from rapidfuzz.distance import Levenshtein
from safetensors.numpy import load_file

from speakscore.languages.en import written_pronunciations
from speakscore.records import Word
from speakscore.scoring.scorers import predictors
from speakscore.scoring.word_matching import Comparison, has_duration, mean_peak

_WEIGHTS = Path(__file__).with_name("trees.safetensors")
_MISSING_BELOW = 0.05
# Peaks are those of the phones' posteriors. A rival is what the transcript has in the word's place.
_FEATURES = (
    *("speaker_peak", "neighbours_said", "has_duration", "borrowed_share"),
    *("mean_peak", "worst_peak", "last_peak", "phones", "missing_phones"),
    *("has_rival", "rival_peak", "rival_lead", "rival_confidence", "rival_distance"),
    "rival_lacks_ending",
)


def _rival_features(word: Word, others: Sequence[Word]) -> list[float]:
    if not others:
        return [0.0] * (len(_FEATURES) - _FEATURES.index("has_rival"))
    own, theirs = written_pronunciations(word.text), [written_pronunciations(one.text) for one in others]
    lacks_ending = any(
        len(stem) < len(whole) and whole[: len(stem)] == stem
        for whole in own
        for ways in theirs
        for stem in ways
    )
    peak = fmean([phone.peak for one in others for phone in one.phones] or [0])
    return [
        *(1.0, peak, peak - mean_peak(word)),
        max(one.confidence for one in others),
        Levenshtein.normalized_distance(own[0], [phone for ways in theirs for phone in ways[0]]),
        lacks_ending,
    ]


def _features(comparison: Comparison, number: int) -> list[float]:
    word = comparison.words[number]
    peaks = [phone.peak for phone in word.phones] or [0.0]
    return [
        *(comparison.speaker_peak, fmean([*map(has_duration, comparison.neighbours(number))] or [1])),
        *(has_duration(word), comparison.borrowed_share(number)),
        *(fmean(peaks), min(peaks), peaks[-1], len(peaks), sum(peak < _MISSING_BELOW for peak in peaks)),
        *_rival_features(word, [comparison.transcript[index] for index in comparison.rivals(number)]),
    ]


@cache
def _trees() -> predictors.Predictor:
    return predictors.load(load_file(_WEIGHTS), "trees")


def misread(comparison: Comparison) -> set[int]:
    """The indices of the text's words that are miscues."""
    numbers = [number for number, match in enumerate(comparison.matches) if not match.exact]
    if not numbers:
        return set()
    scores = _trees().predict(np.array([_features(comparison, number) for number in numbers], float))[:, 0]
    return {number for number, score in zip(numbers, scores, strict=True) if score > 0}
