"""Decides whether a word of the text that the transcript lacks was misread, or only misrecognised.

The model is boosted trees, fitted by `recipes.miscues`.
"""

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
from speakscore.scoring.word_matching import (
    Match,
    borrowed_share,
    exactly_matched,
    expected_intervals,
    has_duration,
    mean_peak,
    neighbours,
    overlapping,
    rivals,
)

WEIGHTS = Path(__file__).with_name("miscue_classifier.safetensors")
_MISSING_BELOW = 0.05
# Peaks are those of the phones' posteriors. A rival is what the transcript has in the word's place.
FEATURES = (
    *("speaker_peak", "neighbours_said", "has_duration", "borrowed_share"),
    *("mean_peak", "worst_peak", "last_peak", "phones", "missing_phones"),
    *("has_rival", "rival_peak", "rival_lead", "rival_confidence", "rival_distance"),
    "rival_lacks_ending",
)


def _rival_features(word: Word, others: Sequence[Word]) -> list[float]:
    if not others:
        return [0.0] * (len(FEATURES) - FEATURES.index("has_rival"))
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


def word_features(
    text_words: Sequence[Word], transcript: Sequence[Word], matches: Sequence[Match]
) -> np.ndarray:
    """A row of `FEATURES` for each aligned word of the text."""
    matched = exactly_matched(matches)
    speaker_peak = fmean([mean_peak(word) for word in transcript if word.phones] or [0])
    rows = []
    for number, shared in enumerate(overlapping(expected_intervals(text_words), transcript)):
        word = text_words[number]
        peaks = [phone.peak for phone in word.phones] or [0.0]
        others = [transcript[index] for index in rivals(word, shared, matched)]
        rows.append(
            [
                *(speaker_peak, fmean([*map(has_duration, neighbours(text_words, number))] or [1])),
                *(has_duration(word), borrowed_share(word, shared, matched)),
                *(
                    fmean(peaks),
                    min(peaks),
                    peaks[-1],
                    len(peaks),
                    sum(peak < _MISSING_BELOW for peak in peaks),
                ),
                *_rival_features(word, others),
            ]
        )
    return np.array(rows, float).reshape(-1, len(FEATURES))


@cache
def _trees() -> predictors.Predictor:
    return predictors.load(load_file(WEIGHTS), "trees")


def classify(rows: np.ndarray) -> list[bool]:
    """For each row of `word_features`, whether the word is a miscue."""
    return list(_trees().predict(rows)[:, 0] > 0)
