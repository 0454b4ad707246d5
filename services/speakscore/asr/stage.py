"""The ASR stage: a recording to aligned words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from speakscore.asr.alignment import Alignment
from speakscore.asr.filling import heard_filling
from speakscore.asr.listener import shipped_listener
from speakscore.asr.phone_model import PhoneModel, shipped_phone_model
from speakscore.asr.pooling import spans_of
from speakscore.asr.recogniser import RecogniserError, load_recogniser, prepare_recogniser
from speakscore.asr.signal_quality import measure_signal
from speakscore.asr.speech import Speech, find_speech
from speakscore.asr.whisper import Whisper
from speakscore.asr.whisper.model import Heard, spoken_language
from speakscore.audio import AudioError, decode
from speakscore.languages import get_language
from speakscore.pitch import track_pitch
from speakscore.recipes import best_aligner
from speakscore.records import DEFAULT_RECOGNISER, Fault, Recipe, Recognition, Task


def prepare(recogniser: str) -> None:
    """Fetch and convert what the recogniser needs. It is safe to fork afterwards."""
    prepare_recogniser(recogniser)


def warm(recogniser: str) -> None:
    load_recogniser(recogniser)
    if recogniser == DEFAULT_RECOGNISER:
        shipped_phone_model()
        shipped_listener()


def default_whisper() -> Whisper:
    whisper = load_recogniser(DEFAULT_RECOGNISER)
    assert isinstance(whisper, Whisper)
    return whisper


def _with_language(recognition: Recognition, probabilities: dict[str, float], code: str) -> Recognition:
    if not probabilities:
        return recognition
    likeliest = max(probabilities, key=probabilities.__getitem__)
    return replace(
        recognition,
        language_probability=probabilities[code],
        likeliest_language=likeliest,
        likeliest_probability=probabilities[likeliest],
    )


def aligned_by_encoder(heard: Sequence[Heard], task: Task, phone_model: PhoneModel) -> Recognition:
    alignment = Alignment.of(default_whisper(), phone_model, heard)
    recognition = alignment.recognition()
    if texts := task.choices or ([task.text] if task.text else []):
        best, fit = alignment.best_fit(texts)
        recognition = replace(recognition, fit=fit, choice=best if task.choices else None)
    if task.fillings:
        recognition = replace(recognition, filling=heard_filling(alignment, task))
    return _with_language(recognition, spoken_language(heard), task.language)


def _aligned(speech: Speech, task: Task, recipe: Recipe) -> Recognition:
    language = get_language(task.language)
    if recipe.aligner == "encoder":
        if best_aligner(recipe.recogniser, task.language) != "encoder":
            raise RecogniserError(f"The encoder aligner needs English and {DEFAULT_RECOGNISER}.")
        heard = default_whisper().hear(speech, language)
        return shipped_listener().marked(aligned_by_encoder(heard, task, shipped_phone_model()), heard)
    transcription = load_recogniser(recipe.recogniser).transcribe(speech, language)
    words = transcription.words
    if recipe.aligner == "sphinx":
        from speakscore.asr.sphinx import align_words

        words = align_words(speech, words)
    recognition = Recognition(words=words, spans=spans_of(words, transcription.heard))
    return _with_language(recognition, transcription.languages, task.language)


def with_recording(recognition: Recognition, samples: np.ndarray, speech: Speech, task: Task) -> Recognition:
    """Adds what is known of the recording itself."""
    return replace(
        recognition,
        signal=measure_signal(samples, speech.voiced),
        voiced=speech.intervals,
        pitch_hz=track_pitch(samples).hz if recognition.words else None,
        text=get_language(task.language).joiner.join(word.text for word in recognition.words),
    )


def recognise_samples(samples: np.ndarray, task: Task, recipe: Recipe) -> Recognition:
    language, speech = get_language(task.language), find_speech(samples)
    recognition = _aligned(speech, task, recipe) if speech.windows else Recognition()
    if recognition.words and recipe.second_recogniser and task.keywords:
        second = load_recogniser(recipe.second_recogniser).transcribe(speech, language)
        recognition = replace(recognition, second_text=language.joiner.join(w.text for w in second.words))
    return with_recording(recognition, samples, speech, task)


def recognise(data: bytes, task: Task, recipe: Recipe) -> Recognition:
    try:
        samples = decode(data)
    except AudioError as error:
        return Recognition(fault=Fault(error.code, error.detail))
    return recognise_samples(samples, task, recipe)
