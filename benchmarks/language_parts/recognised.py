"""The corpus's tasks spoken by Piper, and scored from what the recogniser makes of them."""

from functools import partial

import numpy as np

from benchmarks.accuracy_parts.study import table
from benchmarks.language_parts.levels import correlation, learner_tasks, level_of
from recipes.cache import cached
from recipes.language.examples import CORPUS
from recipes.language.level import shipped_traits
from recipes.nict_jle import Interview, Section, read_learners
from recipes.sounds import VOICES, spoken
from speakscore.asr.stage import recognise_samples
from speakscore.features.language.tokens import MIN_TOKENS
from speakscore.features.stage import measure
from speakscore.records import Recipe, Recognition, Task
from speakscore.scoring.scorers.language import FAMILIES

RECIPE = Recipe(families=FAMILIES)
_TASK_COUNT = 120


def _sample() -> list[tuple[Interview, Section]]:
    """One task of each speaker, the three kinds in turn."""
    learners = read_learners(CORPUS / "dev")
    tasks = [(learner, learner.tasks[n % len(learner.tasks)]) for n, learner in enumerate(learners)]
    return [(learner, task) for learner, task in tasks if len(task.words) >= MIN_TOKENS][:_TASK_COUNT]


def _recognise(text: str, voice: str) -> Recognition:
    return recognise_samples(spoken(text, voice, steady=True), Task(), RECIPE)


def synthesised() -> str:
    written = {example.key: measures for example, measures in learner_tasks()}
    truth, pairs = [], []
    for number, (learner, task) in enumerate(_sample()):
        recognise = partial(_recognise, task.text, VOICES[number % 2])
        recognition = cached(f"piper/{learner.speaker}-{task.stage}.recognition", Recognition, recognise)
        said = measure(recognition, Task(), RECIPE, lambda: np.zeros(0)).measures
        if "own_words" in said and (key := f"{learner.speaker}-{learner.sections.index(task)}") in written:
            truth.append(learner.level)
            pairs.append((written[key], said))
    rows = []
    for trait in shipped_traits():
        from_text, from_audio = np.array(
            [[level_of(measures, trait) for measures in pair] for pair in pairs]
        ).T
        shift = f"{np.mean(from_audio - from_text):+.2f}"
        rows.append([f"`{trait}`", correlation(from_text, truth), correlation(from_audio, truth), shift])
    header = ["Trait", "r from the text", "r from the audio", "Mean change"]
    return table(f"{len(pairs)} tasks spoken by Piper", header, rows)
