"""Rated answers, before and after they are measured."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from speakscore.modelling.datasets.ratings import Ratings
from speakscore.ratings.agreement import cluster_numbers
from speakscore.records import Task
from speakscore.result import Score
from speakscore.scoring.scorers.feature_based.inputs import Inputs


@dataclass(frozen=True)
class RatedAnswer:
    place: str  # where it came from, for messages, such as `Line 7`
    source: str  # a file's path, or the id of a stored answer
    task: Task
    speaker: str | None
    groups: tuple[str, ...]
    ratings: dict[str, Ratings]  # of the traits that were rated


@dataclass(frozen=True)
class Example:
    answer: RatedAnswer
    recording: str  # the SHA-256 of its audio
    inputs: Inputs
    measures: dict[str, float]  # as a result would show them
    duration_s: float


def targets(examples: Sequence[Example], trait: str) -> np.ndarray:
    """Return each example's target rating for a trait, or NaN where the trait was not rated."""
    ratings = (example.answer.ratings.get(trait) for example in examples)
    return np.array([np.nan if rating is None else rating.target for rating in ratings])


def speaker_numbers(examples: Sequence[Example]) -> np.ndarray:
    """Number the examples' speakers. Without a speaker, copies of one recording share a number."""
    return cluster_numbers([example.answer.speaker or example.recording for example in examples])


@dataclass(frozen=True)
class ScoredAnswer:
    answer: RatedAnswer
    recording: str
    scores: dict[str, Score]
    measures: dict[str, float]
