"""Takes aligned by a phone model that never heard their speaker, and the marks of their spans and words."""

import numpy as np

from recipes import FEATURE_VERSION
from recipes.cache import cached
from recipes.phones import phone_model_without
from recipes.utterances import Utterance
from speakscore.asr.acoustic.frame_scorer import (
    SpanInputs,
)
from speakscore.asr.stage import aligned_by_encoder, with_recording
from speakscore.asr.vad import Speech
from speakscore.features.stage import measure
from speakscore.records import Features, Recipe, Recognition, Task
from speakscore.scoring.miscues import overlapping

RECIPE = Recipe(unit="span", feature_version=FEATURE_VERSION)
_SHARE_OF_MEAN = 0.7  # the five raters' mean is less noisy than the released score, their median


def align(take: Utterance, task: Task) -> tuple[Recognition, Features]:
    hearing = take.hearing()
    recognition = Recognition()
    if hearing.windows:
        recognition = aligned_by_encoder(hearing.windows, task, phone_model_without(take.speaker))
    recognition = with_recording(
        recognition, hearing.samples, Speech(hearing.samples, hearing.voiced, ()), task
    )
    return recognition, measure(recognition, task, RECIPE, lambda: hearing.samples)


def aligned(take: Utterance) -> tuple[Recognition, Features]:
    return cached(
        f"aligned/{take.key}", tuple[Recognition, Features], lambda: align(take, Task(text=take.text))
    )


def span_targets(take: Utterance, recognition: Recognition) -> np.ndarray:
    """A span takes the marks of the sentences that it overlaps."""
    marks = np.array(
        [_SHARE_OF_MEAN * s.rater_means + (1 - _SHARE_OF_MEAN) * s.ratings for s in take.sentences]
    )
    edges_s = take.hearing().starts_s if len(marks) > 1 else np.array([0, np.inf])
    overlaps = [np.diff(np.clip(edges_s, span.start_s, span.end_s)) + 1e-9 for span in recognition.spans]
    return np.array([np.average(marks, axis=0, weights=overlap) for overlap in overlaps])


def word_targets(take: Utterance, recognition: Recognition) -> tuple[np.ndarray, np.ndarray]:
    """Of the transcript's words, with NaN where the text has none, and of the text's."""
    read = np.array([rating for sentence in take.sentences for rating in sentence.word_ratings])
    said = [
        np.average([read[i] for i, _ in shared], weights=[s + 1e-6 for _, s in shared]) if shared else np.nan
        for shared in overlapping(recognition.words, recognition.text_alignment.words)
    ]
    return np.array(said), read


Example = tuple[SpanInputs, np.ndarray, np.ndarray]  # with the marks of the span and of its words
