"""The corpus's answers as the `en` model scores them, for the drift study. Recognition is cached."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby

import numpy as np
from rich.console import Console
from rich.progress import track

from recipes import degrade
from recipes.cache import cached
from recipes.corpus import Joined, joined_answers, sentences
from speakscore.asr.stage import recognise_samples
from speakscore.audio.decoding import decode
from speakscore.features.stage import measure
from speakscore.models.bundle import Bundle, shipped_bundles
from speakscore.monitoring.observations import observe
from speakscore.monitoring.reference import Observation
from speakscore.records import Recognition, Task
from speakscore.scoring.stage import assess

CHANGES: dict[str, Callable[[np.ndarray, np.random.Generator], np.ndarray]] = {
    "telephone": lambda samples, _: degrade.telephone(samples),
    "noise": lambda samples, random: degrade.with_noise(samples, 10, random),
    "loud-noise": lambda samples, random: degrade.with_noise(samples, 0, random),
    "faster": lambda samples, _: degrade.at_tempo(samples, 1.2),
}


@cache
def bundle() -> Bundle:
    return shipped_bundles()["en"]


def _observation(answer: Joined, change: str | None) -> Observation:
    """Score a sentence with its text, or a joined answer without."""
    first, recipe = answer.sentences[0], bundle().manifest.recipe
    task = Task(text=answer.text if len(answer.sentences) == 1 else None)

    def samples() -> np.ndarray:
        if not change:
            return answer.samples()
        return decode(
            degrade.encoded(CHANGES[change](answer.samples(), np.random.default_rng(int(first.id))))
        )

    key = f"drift/{first.id}-{len(answer.sentences)}-{change or 'clean'}"
    recognition = cached(key, Recognition, lambda: recognise_samples(samples(), task, recipe))
    result = assess(recognition, measure(recognition, task, recipe, samples), task, bundle())
    return observe(result.model_dump_json(), first.speaker, {"text": task.text})


def _observations(answers: Sequence[Joined], change: str | None = None) -> list[Observation]:
    progress = track(answers, "Scoring", console=Console(stderr=True), transient=True)
    return [_observation(answer, change) for answer in progress]


@cache
def clean(split: str, joined: bool) -> list[Observation]:
    return _observations(joined_answers(split) if joined else [Joined((one,)) for one in sentences(split)])


@cache
def changed(split: str, change: str) -> list[Observation]:
    """Five of each speaker's twenty sentences, evenly spaced, since the later ones are longer."""
    by_speaker = groupby(sentences(split), lambda sentence: sentence.speaker)
    return _observations([Joined((one,)) for _, spoken in by_speaker for one in list(spoken)[::4]], change)
