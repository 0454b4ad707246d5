"""Utterances aligned by a phone model not trained on their speaker, and their span and word targets."""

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
from speakscore.scoring.word_matching import overlapping

RECIPE = Recipe(unit="span", feature_version=FEATURE_VERSION)
_SHARE_OF_MEAN = 0.7  # the five raters' mean is less noisy than the released score, their median


def align(utterance: Utterance, task: Task) -> tuple[Recognition, Features]:
    encoding = utterance.encoding()
    recognition = Recognition()
    if encoding.windows:
        recognition = aligned_by_encoder(encoding.windows, task, phone_model_without(utterance.speaker))
    recognition = with_recording(
        recognition, encoding.samples, Speech(encoding.samples, encoding.speech_mask, ()), task
    )
    return recognition, measure(recognition, task, RECIPE, lambda: encoding.samples)


def aligned(utterance: Utterance) -> tuple[Recognition, Features]:
    return cached(
        f"aligned/{utterance.key}",
        tuple[Recognition, Features],
        lambda: align(utterance, Task(text=utterance.text)),
    )


def span_targets(utterance: Utterance, recognition: Recognition) -> np.ndarray:
    """Each span's ratings: the mean of those of the sentences that it overlaps, weighted by time."""
    ratings = np.array(
        [_SHARE_OF_MEAN * s.rater_means + (1 - _SHARE_OF_MEAN) * s.ratings for s in utterance.sentences]
    )
    edges_s = utterance.encoding().starts_s if len(ratings) > 1 else np.array([0, np.inf])
    overlaps = [np.diff(np.clip(edges_s, span.start_s, span.end_s)) + 1e-9 for span in recognition.spans]
    return np.array([np.average(ratings, axis=0, weights=overlap) for overlap in overlaps])


def word_targets(utterance: Utterance, recognition: Recognition) -> tuple[np.ndarray, np.ndarray]:
    """The ratings of the transcript's words (NaN where no word of the text overlaps), and of the text's."""
    text_ratings = np.array([rating for sentence in utterance.sentences for rating in sentence.word_ratings])
    transcript_ratings = [
        np.average([text_ratings[i] for i, _ in shared], weights=[s + 1e-6 for _, s in shared])
        if shared
        else np.nan
        for shared in overlapping(recognition.words, recognition.text_alignment.words)
    ]
    return np.array(transcript_ratings), text_ratings


Example = tuple[SpanInputs, np.ndarray, np.ndarray]  # with the ratings of the span and of its words
