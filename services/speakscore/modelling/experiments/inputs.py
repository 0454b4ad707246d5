"""Prepares a table's features for the papers' experiments."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
from sklearn.preprocessing import StandardScaler

from speakscore.errors import SpeakscoreError
from speakscore.modelling.datasets.examples import Example, speaker_numbers
from speakscore.modelling.datasets.ratings import Scales
from speakscore.modelling.datasets.source import Source
from speakscore.modelling.specification import training_recipe
from speakscore.modelling.training.fitting import MIN_ANSWERS, check_enough, usable_layout
from speakscore.scoring.scorers.feature_based.inputs import Layout

_MAX_POPULATIONS = 4
_MIN_SPEAKERS = 5  # a split takes some of every five


def extract_examples(
    table: Path,
    scales: Scales,
    families: str,
    language: str,
    group_by: Sequence[str],
    cache: Path | None,
    workers: int,
) -> tuple[list[Example], Layout]:
    """Extract features as the papers do: no text is known, and a native-speech model aligns English."""
    with Source(table, "", True, group_by, cache).opened(scales, language) as rated:
        recipe = training_recipe(rated.language(), families, any_recogniser=True)
        check_enough(rated.answers, scales)
        return rated.examples(recipe, workers)


def speakers_to_split(examples: Sequence[Example]) -> np.ndarray:
    speakers = speaker_numbers(examples)
    if len(set(speakers)) < _MIN_SPEAKERS:
        raise SpeakscoreError(f"The experiments need at least {_MIN_SPEAKERS} speakers.")
    return speakers


def standardised_rows(
    examples: Sequence[Example], layout: Layout, train: np.ndarray
) -> tuple[np.ndarray, Layout]:
    """Standardise by the training answers and clip to their range, dropping features that they lack."""
    layout, columns = usable_layout(list(compress(examples, train)), layout, "answer")
    rows = np.vstack([example.inputs.rows for example in examples])[:, columns]
    rows = np.nan_to_num(StandardScaler().fit(rows[train]).transform(rows))
    # One click in one test recording can lie thousands of SDs out, and a linear model would follow it.
    return rows.clip(rows[train].min(axis=0), rows[train].max(axis=0)), layout


def populations(examples: Sequence[Example]) -> dict[str, np.ndarray]:
    """Return a mask for each of the largest groups. Every pair of them is an experiment."""
    sizes = Counter(group for example in examples for group in example.answer.groups)
    largest = sorted(group for group, size in sizes.most_common(_MAX_POPULATIONS) if size >= MIN_ANSWERS)
    return {group: np.array([group in example.answer.groups for example in examples]) for group in largest}
