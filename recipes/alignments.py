"""Utterances aligned and classified by models not trained on their speaker, and their ratings as targets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from recipes import RECIPE
from recipes.cache import cached
from recipes.corpus import phone_ratings
from recipes.folds import fold_of
from recipes.pronunciation.classifier import classifier_without
from recipes.pronunciation.phone_model import phone_model_without
from recipes.pronunciation.readings import counterparts
from recipes.utterances import Utterance
from speakscore.asr.acoustic.phone_scorer import AlignedSpan, span_aligner
from speakscore.asr.stage import measure_recording, speech_for, window_recogniser, with_recording, with_task
from speakscore.features.stage import measure
from speakscore.records import Features, Phone, Recognition, Task, Word
from speakscore.scoring.word_matching import overlapping

_SHARE_OF_MEAN = 0.7  # the five raters' mean is less noisy than the released score, their median


@dataclass(frozen=True)
class Aligned:
    """An utterance with its text, as the ASR stage has it before the phone scorer runs."""

    recognition: Recognition
    features: Features
    spans: list[list[AlignedSpan]]
    starts_s: np.ndarray  # of each sentence, and the end of the last


def _in_half_precision(span: AlignedSpan) -> AlignedSpan:
    return replace(span, segments=replace(span.segments, states=span.segments.states.astype(np.float16)))


def _align(utterance: Utterance) -> Aligned:
    (samples, starts_s), task, fold = (
        utterance.recording(),
        Task(text=utterance.text),
        fold_of(utterance.speaker),
    )
    speech, recognition, spans = speech_for(samples, RECIPE), Recognition(), []
    if speech.windows:
        alignment = window_recogniser(speech, task, RECIPE, phone_model_without(fold)).alignment()
        recognition = with_task(alignment, task, RECIPE.normalise_text)
    if recognition.words:
        by_number = span_aligner(
            recognition, alignment.windows, alignment.log_probabilities, classifier_without(fold)
        )
        spans = [list(map(_in_half_precision, by_number(n))) for n in range(len(recognition.spans))]
    recognition = with_recording(recognition, measure_recording(samples, speech), task)
    return Aligned(recognition, measure(recognition, task, RECIPE, lambda: samples), spans, starts_s)


def aligned(utterance: Utterance) -> Aligned:
    return cached(f"aligned/{utterance.key}", Aligned, lambda: _align(utterance))


def span_targets(utterance: Utterance, one: Aligned) -> np.ndarray:
    """Each span's ratings: the mean of those of the sentences that it overlaps, weighted by time."""
    ratings = np.array(
        [_SHARE_OF_MEAN * s.rater_means + (1 - _SHARE_OF_MEAN) * s.ratings for s in utterance.sentences]
    )
    overlaps = [
        np.diff(np.clip(one.starts_s, span.start_s, span.end_s)) + 1e-9 for span in one.recognition.spans
    ]
    return np.array([np.average(ratings, axis=0, weights=overlap) for overlap in overlaps])


def _written_numbers(recognition: Recognition) -> list[int]:
    """For each aligned word of the text, the number of the written word that it is, or is a part of."""
    return [
        n
        for n, part in enumerate(recognition.text_alignment.written_slices)
        for _ in range(part.start, part.stop)
    ]


def word_targets(utterance: Utterance, recognition: Recognition) -> tuple[np.ndarray, np.ndarray]:
    """The ratings of the transcript's words (NaN where no word of the text overlaps), and of the text's."""
    text_ratings = np.array([rating for sentence in utterance.sentences for rating in sentence.word_ratings])
    text_ratings = text_ratings[_written_numbers(recognition)]
    transcript_ratings = [
        np.average([text_ratings[i] for i, _ in shared], weights=[s + 1e-6 for _, s in shared])
        if shared
        else np.nan
        for shared in overlapping(recognition.words, recognition.text_alignment.words)
    ]
    return np.array(transcript_ratings), text_ratings


def _rated_phones(
    words: Sequence[Word], rated_words: Sequence[Sequence[tuple[str, float]]]
) -> list[tuple[Phone, float]]:
    pairs = []
    for word, rated in zip(words, rated_words, strict=True):
        symbols, ratings = zip(*rated, strict=True)
        indices = counterparts([phone.symbol for phone in word.phones], symbols)
        pairs += [
            (phone, np.nan if n is None else 5 * ratings[n])
            for phone, n in zip(word.phones, indices, strict=True)
        ]
    return pairs


def phone_targets(utterance: Utterance, recognition: Recognition) -> tuple[np.ndarray, np.ndarray]:
    """The ratings of the transcript's phones and of the text's, from 0 to 10.

    A phone of the transcript has one where the text has the same phone at that time.
    """
    rated_words = [word for s in utterance.sentences for word in phone_ratings()[s.id].values()]
    pairs = _rated_phones(
        recognition.text_alignment.words, [rated_words[n] for n in _written_numbers(recognition)]
    )
    phones = [phone for word in recognition.words for phone in word.phones]
    nearest = np.searchsorted([p.end_s for p, _ in pairs[:-1]], [(p.start_s + p.end_s) / 2 for p in phones])
    of_transcript = [
        pairs[n][1] if pairs and pairs[n][0].symbol == phone.symbol else np.nan
        for phone, n in zip(phones, nearest, strict=True)
    ]
    return np.array(of_transcript), np.array([rating for _, rating in pairs])
