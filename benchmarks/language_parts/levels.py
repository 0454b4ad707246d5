"""How well the language traits agree with the SST level of the corpus's speakers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from benchmarks.accuracy_parts.study import table
from recipes.language.examples import Example, read_examples, timed
from recipes.language.level import LevelModels, shipped_traits
from recipes.nict_jle import NATIVE_LEVEL
from speakscore.features import grammar, language_level, lexis
from speakscore.features.language.analysis import analyse
from speakscore.features.language.structures import structure_model
from speakscore.features.language.wording import wording_model
from speakscore.records import Task

LEVEL = "language_level"
_SPEAKER_HEADER = ["r, a speaker's mean", "Exact level", "Within one"]
_TOPIC_FOLDS = 4
_CHANGED_TASKS = 60


def correlation(values: Sequence[float], levels: Sequence[float]) -> str:
    return f"{np.corrcoef(values, levels)[0, 1]:.3f}"


@cache
def dev_tasks() -> list[tuple[Example, dict[str, float]]]:
    models = LevelModels(structure_model(), wording_model())
    return [(example, models.measures(example)) for example in read_examples("dev")]


def learner_tasks() -> list[tuple[Example, dict[str, float]]]:
    return [(example, measures) for example, measures in dev_tasks() if example.level < NATIVE_LEVEL]


def level_of(measures: Mapping[str, float], trait: str = LEVEL) -> float:
    return shipped_traits()[trait].score(measures).value


def _speaker_figures(by_speaker: Mapping[tuple[str, int], Sequence[float]]) -> list[str]:
    """The agreement of each speaker's mean score with the level, which is in the key."""
    means, rated = np.array([(np.mean(scores), level) for (_, level), scores in by_speaker.items()]).T
    misses = np.abs(np.round(means).clip(1, 9) - rated)
    return [correlation(means, rated), f"{np.mean(misses == 0):.1%}", f"{np.mean(misses <= 1):.1%}"]


def levels() -> str:
    tasks, rows = learner_tasks(), []
    truth = np.array([example.level for example, _ in tasks])
    short = np.array([measures["own_words"] < 50 for _, measures in tasks])
    for trait, model in shipped_traits().items():
        values, lows, highs = np.array(
            [[s.value, s.low, s.high] for s in (model.score(m) for _, m in tasks)]
        ).T
        by_speaker = defaultdict(list)
        for (example, _), value in zip(tasks, values, strict=True):
            by_speaker[example.speaker, example.level].append(value)
        covered = (lows <= truth) & (truth <= highs)
        natives = [level_of(measures, trait) for e, measures in dev_tasks() if e.level == NATIVE_LEVEL]
        rows.append(
            [
                *(f"`{trait}`", correlation(values, truth), *_speaker_figures(by_speaker)),
                f"{values.std():.2f}",
                *(f"{np.mean(natives):.1f}", f"{covered.mean():.0%}", f"{covered[short].mean():.0%}"),
            ]
        )
    header = ["Trait", "r, one task", *_SPEAKER_HEADER, "SD", "Natives"]
    title = f"{len(tasks)} tasks of {len(by_speaker)} learners, whose levels have an SD of {truth.std():.2f}"
    return table(title, [*header, "In the interval", "The same, under 50 words"], rows)


def interviews() -> str:
    """The mean over a learner's tasks and conversations, which is nearer to all that the raters heard."""
    models, by_speaker = LevelModels(structure_model(), wording_model()), defaultdict(list)
    for example in read_examples("dev", conversations=True):
        if example.level < NATIVE_LEVEL:
            by_speaker[example.speaker, example.level].append(level_of(models.measures(example)))
    return table("The level from tasks and conversations", _SPEAKER_HEADER, [_speaker_figures(by_speaker)])


def topics() -> str:
    """Fits the two regressions again without some topics. The tagger and the traits' weights stay."""
    training, values, truth = read_examples("train", conversations=True), [], []
    names = sorted({example.topic for example, _ in learner_tasks()})
    for left_out in (names[fold::_TOPIC_FOLDS] for fold in range(_TOPIC_FOLDS)):
        models = LevelModels.fit([example for example in training if example.topic not in left_out])
        tasks = [example for example, _ in learner_tasks() if example.topic in left_out]
        values += [level_of(models.measures(example)) for example in tasks]
        truth += [example.level for example in tasks]
    return table(
        "Topics left out of training", ["Topics", "r"], [[str(len(names)), correlation(values, truth)]]
    )


def _level_of_words(words: Sequence[str]) -> float:
    analysis = analyse(timed(words), Task())
    rated = (family.rate(analysis).measures for family in (grammar, lexis, language_level))
    return level_of({name: value for measures in rated for name, value in measures.items()})


def changes() -> str:
    """What saying less, or saying it again, does to the level."""
    tasks = [pair for pair in learner_tasks() if pair[1]["own_words"] >= 60]
    differences = defaultdict(list)
    for example, measures in tasks[:: len(tasks) // _CHANGED_TASKS]:
        words = [token.text for token in example.analysis.tokens]
        half = len(words) // 2
        for name, changed in {
            "Only the first half is said": words[:half],
            "The last fifth is left unsaid": words[: len(words) * 4 // 5],
            "All is said twice": words * 2,
            "The first half is said twice more": words + words[:half] * 2,
        }.items():
            differences[name].append(_level_of_words(changed) - level_of(measures))
    rows = [
        [name, f"{np.mean(found):+.2f}", f"{np.percentile(found, 95):+.2f}", f"{max(found):+.2f}"]
        for name, found in differences.items()
    ]
    return table("Change in the level", ["Change", "Mean", "95th percentile", "Most"], rows)
