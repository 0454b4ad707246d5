"""Japanese recordings, each recognised once, so that any text can then be judged against them cheaply."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from msgspec import structs

from recipes.cache import cached
from speakscore.asr.acoustic.mora_model import LAYERS, MoraModel
from speakscore.asr.alignment.morae import Posteriorgram, with_morae
from speakscore.asr.pooling import spans_of
from speakscore.asr.recognisers.loading import load_recogniser
from speakscore.asr.stage import measure_recording, mora_whisper, with_recording
from speakscore.asr.vad import find_speech
from speakscore.languages.ja import LANGUAGE
from speakscore.models.recipe import JAPANESE_RECOGNISER
from speakscore.records import Recognition, Task


@dataclass(frozen=True)
class Recognised:
    recognition: Recognition  # without any alignment
    states: list[np.ndarray]  # of the mora model's layers, for each window
    frames: list[np.ndarray]

    def aligner(self, model: MoraModel | None) -> Callable[[Task], Recognition]:
        """A function that gives what the ASR stage would for a task. Without a model, nothing is aligned."""
        if model is None or not self.recognition.words:
            return lambda _: self.recognition
        posteriorgram = Posteriorgram(
            np.vstack([model.log_probabilities(states.astype(np.float32)) for states in self.states]),
            np.concatenate(self.frames),
        )
        return lambda task: with_morae(self.recognition, posteriorgram, task)


def _recognise(samples: np.ndarray, recogniser: str) -> Recognised:
    speech = find_speech(samples)
    if not speech.windows:
        return Recognised(Recognition(), [], [])
    whisper = mora_whisper() if recogniser == JAPANESE_RECOGNISER else load_recogniser(recogniser)
    said = whisper.transcribe(speech, LANGUAGE)
    recognition = with_recording(
        Recognition(words=said.words, spans=spans_of(said.words)),
        measure_recording(samples, speech),
        Task("ja"),
    )
    likeliest = max(said.languages, key=said.languages.__getitem__)
    recognition = structs.replace(
        recognition,
        language_probability=said.languages["ja"],
        likeliest_language=likeliest,
        likeliest_probability=said.languages[likeliest],
    )
    windows = said.windows if recogniser == JAPANESE_RECOGNISER else ()
    return Recognised(
        recognition, [w.layers(LAYERS).astype(np.float16) for w in windows], [w.frames for w in windows]
    )


def recognised(
    name: str, samples: Callable[[], np.ndarray], recogniser: str = JAPANESE_RECOGNISER
) -> Recognised:
    key = f"japanese/{recogniser.rpartition('/')[2]}/{name}"
    return cached(key, Recognised, lambda: _recognise(samples().astype(np.float32), recogniser))
