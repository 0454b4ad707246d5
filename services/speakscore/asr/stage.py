"""The ASR stage: a recording to aligned words."""

from dataclasses import replace

import numpy as np

from speakscore.asr.pooling import spans_of
from speakscore.asr.recogniser import load_recogniser, prepare_recogniser
from speakscore.asr.signal_quality import measure_signal
from speakscore.asr.speech import Speech, find_speech
from speakscore.audio import AudioError, decode
from speakscore.languages import get_language
from speakscore.records import Fault, Recipe, Recognition, Task


def prepare(recogniser: str) -> None:
    """Fetch and convert what the recogniser needs. It is safe to fork afterwards."""
    prepare_recogniser(recogniser)


def warm(recogniser: str) -> None:
    load_recogniser(recogniser)


def _with_any_recogniser(speech: Speech, task: Task, recipe: Recipe) -> Recognition:
    transcription = load_recogniser(recipe.recogniser).transcribe(speech, get_language(task.language))
    words = transcription.words
    if recipe.aligner == "sphinx":
        from speakscore.asr.sphinx import align_words

        words = align_words(speech, words)
    return Recognition(
        words=words,
        spans=spans_of(words, transcription.heard),
        language_probability=transcription.language_probability,
        likeliest_language=transcription.likeliest_language,
    )


def recognise_samples(samples: np.ndarray, task: Task, recipe: Recipe) -> Recognition:
    language, speech = get_language(task.language), find_speech(samples)
    signal = measure_signal(samples, speech.voiced)
    if not speech.windows:
        return Recognition(signal)
    recognition = _with_any_recogniser(speech, task, recipe)
    second_text = None
    if recipe.second_recogniser and task.keywords:
        second = load_recogniser(recipe.second_recogniser).transcribe(speech, language)
        second_text = language.joiner.join(word.text for word in second.words)
    text = language.joiner.join(word.text for word in recognition.words)
    return replace(recognition, signal=signal, voiced=speech.intervals, text=text, second_text=second_text)


def recognise(data: bytes, task: Task, recipe: Recipe) -> Recognition:
    try:
        samples = decode(data)
    except AudioError as error:
        return Recognition(fault=Fault(error.code, error.detail))
    return recognise_samples(samples, task, recipe)
