"""Builders of recognised answers and signals whose measures are known."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import structs

from speakscore.features.stage import measure
from speakscore.records import (
    SAMPLE_RATE_HZ,
    Features,
    Interval,
    Recipe,
    Recognition,
    Signal,
    Span,
    Task,
    Word,
)


def voice(hz: float | np.ndarray, duration_s: float) -> np.ndarray:
    """Eight harmonics, at a steady pitch or at one given for each sample."""
    phase = 2 * np.pi * np.cumsum(np.broadcast_to(hz, round(duration_s * SAMPLE_RATE_HZ))) / SAMPLE_RATE_HZ
    return (0.1 * sum(np.sin(number * phase) / number for number in range(1, 9))).astype(np.float32)


def silence(duration_s: float) -> np.ndarray:
    return np.zeros(round(duration_s * SAMPLE_RATE_HZ), np.float32)


def evenly(text: str, word_s: float = 0.3, gap_s: float = 0.0) -> list[Word]:
    step_s = word_s + gap_s
    return [Word(word, index * step_s, index * step_s + word_s) for index, word in enumerate(text.split())]


def recognised(words: Sequence[Word], duration_s: float | None = None, **changes: Any) -> Recognition:
    plain = Recognition(
        signal=Signal(duration_s or words[-1].end_s),
        speech_intervals=tuple(Interval(word.start_s, word.end_s) for word in words),
        text=" ".join(word.text for word in words),
        words=tuple(words),
        spans=(Span(words[0].start_s, words[-1].end_s),),
    )
    return structs.replace(plain, **changes)


def features_of(
    recognition: Recognition, samples: np.ndarray | None = None, task: Task | None = None, **recipe: Any
) -> Features:
    audio = silence(recognition.signal.duration_s) if samples is None else samples
    return measure(recognition, task or Task(), Recipe(**recipe), lambda: audio)


def measures_of(text: str, **task: Any) -> dict[str, float]:
    return features_of(recognised(evenly(text)), task=Task(**task)).measures
