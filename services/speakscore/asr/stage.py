"""The ASR stage: turns a recording into aligned words."""

from functools import lru_cache

import numpy as np
from msgspec import structs

from speakscore.asr.acoustic.frame_scorer import shipped_frame_scorer
from speakscore.asr.acoustic.mora_model import MIN_FRAMES, shipped_mora_model
from speakscore.asr.acoustic.phone_classifier import shipped_phone_classifier
from speakscore.asr.acoustic.phone_model import PhoneModel, shipped_phone_model
from speakscore.asr.acoustic.phone_scorer import shipped_phone_scorer, span_aligner
from speakscore.asr.acoustic.pronunciation import with_pronunciation
from speakscore.asr.alignment.blanks import align_filling, spoken_filling
from speakscore.asr.alignment.by_window import WindowRecogniser
from speakscore.asr.alignment.encoder import Alignment
from speakscore.asr.background import without_background
from speakscore.asr.causal_vad import find_speech_causally, find_speech_so_far
from speakscore.asr.integrity.evidence import with_evidence
from speakscore.asr.live import keep_recording, take_recording
from speakscore.asr.pooling import spans_of
from speakscore.asr.recognisers.base import RecogniserError
from speakscore.asr.recognisers.loading import load_recogniser, prepare_recogniser
from speakscore.asr.recognisers.whisper import Whisper
from speakscore.asr.recognisers.whisper.english.convert import converted as convert_english
from speakscore.asr.recognisers.whisper.english.model import EnglishWhisper
from speakscore.asr.recognisers.whisper.model import spoken_language
from speakscore.asr.signal_quality import find_dropouts, measure_signal
from speakscore.asr.vad import Speech, find_speech
from speakscore.asr.window_cache import WindowCache
from speakscore.audio.decoding import AudioError, decode
from speakscore.audio.pitch import track_pitch
from speakscore.inference.cores import side_by_side
from speakscore.languages import get_language
from speakscore.models.libraries import require_libraries
from speakscore.models.recipe import JAPANESE_RECOGNISER, best_aligner
from speakscore.records import DEFAULT_RECOGNISER, FEATURE_VERSIONS, Fault, Recipe, Recognition, Task
from speakscore.sample import SAMPLE

_DEFAULT_MODEL = DEFAULT_RECOGNISER.partition(":")[2]


def prepare(recogniser: str) -> None:
    """Fetch and convert what the recogniser needs. It is safe to fork afterwards."""
    prepare_recogniser(recogniser)
    if recogniser == DEFAULT_RECOGNISER:
        convert_english(_DEFAULT_MODEL)


def load(recipe: Recipe) -> None:
    """Load the recipe's recogniser, so that threads do not each load it."""
    load_recogniser(recipe.recogniser)
    if (recipe.aligner, recipe.recogniser) == ("encoder", DEFAULT_RECOGNISER):
        default_whisper(recipe.feature_version)


def warm(recogniser: str) -> None:
    """Load and compile what most answers need. Feature version 1's graphs load with its first answer."""
    loaded = load_recogniser(recogniser)
    if recogniser == DEFAULT_RECOGNISER:
        recognise(SAMPLE.read_bytes(), Task(), Recipe(feature_version=FEATURE_VERSIONS[-1]))
    elif isinstance(loaded, Whisper):
        loaded.encoder.load()


@lru_cache
def default_whisper(feature_version: int = 1) -> Whisper:
    whisper = load_recogniser(DEFAULT_RECOGNISER)
    assert isinstance(whisper, Whisper)
    return whisper if feature_version == 1 else EnglishWhisper(whisper, _DEFAULT_MODEL)


def mora_whisper() -> Whisper:
    """The recogniser whose encoder the mora model reads."""
    whisper = load_recogniser(JAPANESE_RECOGNISER)
    assert isinstance(whisper, Whisper)
    return whisper.with_min_frames(MIN_FRAMES)


def _with_language(recognition: Recognition, probabilities: dict[str, float], code: str) -> Recognition:
    if not probabilities:
        return recognition
    likeliest = max(probabilities, key=probabilities.__getitem__)
    return structs.replace(
        recognition,
        language_probability=probabilities[code],
        likeliest_language=likeliest,
        likeliest_probability=probabilities[likeliest],
    )


def with_task(alignment: Alignment, task: Task, normalise_text: bool) -> Recognition:
    """The aligned transcript, with the task's text, options or fillings aligned too."""
    recognition = alignment.recognition()
    if texts := task.choices or ([task.text] if task.text else []):
        best, text_alignment = alignment.align_best_text(texts, normalise_text)
        recognition = structs.replace(
            recognition, text_alignment=text_alignment, choice=best if task.choices else None
        )
    if task.fillings and alignment.feature_version > 1:
        recognition = structs.replace(recognition, filling_alignment=align_filling(alignment, task))
    elif task.fillings:
        recognition = structs.replace(recognition, filling=spoken_filling(alignment, task))
    return _with_language(recognition, spoken_language(alignment.windows), task.language)


def window_recogniser(
    speech: Speech, task: Task, recipe: Recipe, phone_model: PhoneModel | None = None
) -> WindowRecogniser:
    """What finds and aligns the words of the encoder aligner, by default with the shipped phone model."""
    version = recipe.feature_version
    return WindowRecogniser(
        default_whisper(version), phone_model or shipped_phone_model(version), speech, task, recipe
    )


def _with_predictions(recognition: Recognition, alignment: Alignment) -> Recognition:
    if (version := alignment.feature_version) == 1:
        return shipped_frame_scorer().with_predictions(recognition, alignment.windows)
    aligned = span_aligner(
        recognition, alignment.windows, alignment.log_probabilities, shipped_phone_classifier(version)
    )
    return with_pronunciation(recognition, aligned, shipped_phone_scorer(version))


def _aligned(speech: Speech, task: Task, recipe: Recipe, cache: WindowCache | None) -> Recognition:
    language = get_language(task.language)
    if recipe.aligner == "mora" and best_aligner(recipe.recogniser, task.language) != "mora":
        raise RecogniserError(f"The mora aligner needs Japanese and {JAPANESE_RECOGNISER}.")
    if recipe.aligner == "encoder":
        if best_aligner(recipe.recogniser, task.language) != "encoder":
            raise RecogniserError(f"The encoder aligner needs English and {DEFAULT_RECOGNISER}.")
        alignment = window_recogniser(speech, task, recipe).alignment(cache)
        aligned = with_task(alignment, task, recipe.normalise_text)
        return _with_predictions(aligned, alignment) if aligned.words else aligned
    recogniser = mora_whisper() if recipe.aligner == "mora" else load_recogniser(recipe.recogniser)
    transcription = recogniser.transcribe(speech, language)
    words = transcription.words
    if recipe.aligner == "sphinx":
        require_libraries(recipe, task.language)
        from speakscore.asr.alignment.sphinx import align_words

        words = align_words(speech, words)
    recognition = Recognition(words=words, spans=spans_of(words, transcription.windows))
    if recipe.aligner == "mora" and words:
        from speakscore.asr.alignment.morae import Posteriorgram, with_morae

        posteriorgram = Posteriorgram.of(shipped_mora_model(), transcription.windows)
        recognition = with_morae(recognition, posteriorgram, task)
    return _with_language(recognition, transcription.languages, task.language)


def measure_recording(samples: np.ndarray, speech: Speech) -> Recognition:
    """What is measured on the recording itself: signal quality, speech intervals and pitch."""
    return Recognition(
        signal=measure_signal(samples, speech.mask),
        dropouts=find_dropouts(samples, speech.mask),
        speech_intervals=speech.intervals,
        pitch_hz=track_pitch(samples).hz if speech.windows else None,
    )


def with_recording(recognition: Recognition, measured: Recognition, task: Task) -> Recognition:
    """Add the recording's measures to the words. Those of the voice are left out where no word was said."""
    names = ["signal", "dropouts", "speech_intervals"]
    names += ["pitch_hz", "fingerprint", "second_voice"] if recognition.words else []
    text = get_language(task.language).joiner.join(word.text for word in recognition.words)
    return structs.replace(recognition, text=text, **{name: getattr(measured, name) for name in names})


def can_stream(task: Task, recipe: Recipe) -> bool:
    return recipe.can_stream and best_aligner(recipe.recogniser, task.language) == "encoder"


def speech_for(samples: np.ndarray, recipe: Recipe, cache: WindowCache | None = None) -> Speech:
    """The speech of a whole recording, levelled and cut into windows as the recipe asks."""
    speech = find_speech(samples) if recipe.feature_version == 1 else find_speech_causally(samples, cache)
    return without_background(speech) if recipe.drop_background else speech


def recognise_samples(
    samples: np.ndarray, task: Task, recipe: Recipe, cache: WindowCache | None = None
) -> Recognition:
    cache = cache if can_stream(task, recipe) else None
    language, speech = get_language(task.language), speech_for(samples, recipe, cache)
    recognition, measured = side_by_side(
        lambda: _aligned(speech, task, recipe, cache) if speech.windows else Recognition(),
        lambda: with_evidence(measure_recording(samples, speech), speech),
    )
    if recognition.words and recipe.second_recogniser and task.keywords:
        second = load_recogniser(recipe.second_recogniser).transcribe(speech, language)
        recognition = structs.replace(
            recognition, second_text=language.joiner.join(w.text for w in second.words)
        )
    return with_recording(recognition, measured, task)


def recognise(data: bytes, task: Task, recipe: Recipe, cache: WindowCache | None = None) -> Recognition:
    """Recognise a whole recording. A cache that `recognise_so_far` has filled changes only the time taken."""
    try:
        samples = decode(data) if cache is None else take_recording(data).decoder.whole(data)
    except AudioError as error:
        return Recognition(fault=Fault(error.code, error.detail))
    return recognise_samples(samples, task, recipe, cache)


def recognise_so_far(data: bytes, task: Task, recipe: Recipe, cache: WindowCache) -> str:
    """Cache the windows that have closed in the first part of a recording, and return their transcript."""
    if not can_stream(task, recipe):
        return ""
    recording = take_recording(data)
    try:
        speech = find_speech_so_far(recording.decoder.so_far(data), cache)
    except AudioError:  # too little has come, or `recognise` will name the fault
        return ""
    words = window_recogniser(speech, task, recipe).store(cache) if speech.windows else []
    recording.data = data
    keep_recording(recording)
    return " ".join(word.text for word in words)
