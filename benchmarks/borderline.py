"""How many wrong decisions are saved by reviewing borderline results, against as many at random.

    python -m benchmarks.borderline [--model]

A test is six sentences of one speaker of speechocean762. On the training set, one of the five raters stands
in for the machine, a second reviews, and the mean of the other three is the truth. With `--model`, the
shipped model also scores `dev.csv` (three minutes), where the released score is the review and the truth.
Every figure follows from the seeds, and none is a timing.
"""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import typer

from recipes.corpus import CORPUS, sentences
from speakscore.modelling.evaluation.display import markdown
from speakscore.models.bundle import shipped_bundles
from speakscore.records import Task
from speakscore.result import Score
from speakscore.runtime.pipeline import extract
from speakscore.scoring.stage import assess
from speakscore.sittings.decision import margin
from speakscore.sittings.pooling import pooled

LENGTH, TESTS_PER_SPEAKER, REVIEWED, FOLDS = 6, 8, 0.1, 5
PASS_RATES = (0.75, 0.5, 0.25)


@dataclass(frozen=True)
class Tests:
    totals: list[Score]  # by the first scorer
    reviewed: np.ndarray
    true: np.ndarray


def draw_tests(speakers: np.ndarray, scores: Sequence[Score], review: np.ndarray, truth: np.ndarray) -> Tests:
    random = np.random.default_rng(0)
    rows = np.array(
        [
            random.choice(np.flatnonzero(speakers == speaker), LENGTH, replace=False)
            for speaker in np.unique(speakers)
            for _ in range(TESTS_PER_SPEAKER)
        ]
    )
    totals = [pooled([(1, scores[index]) for index in test], (0, 100), digits=1) for test in rows]
    return Tests(totals, 10 * review[rows].mean(axis=1), 10 * truth[rows].mean(axis=1))


def _as_a_machine(marks: np.ndarray, truth: np.ndarray, speakers: np.ndarray) -> list[Score]:
    """Put a rater's marks on the truth's scale, with 90% intervals, both fitted on other speakers."""
    folds, bounds = np.unique(speakers, return_inverse=True)[1] % FOLDS, np.zeros((len(marks), 3))
    for fold in range(FOLDS):
        held = folds == fold
        fitted = np.polyval(np.polyfit(marks[~held], truth[~held], 1), marks)
        low, high = np.quantile((truth - fitted)[~held], [0.05, 0.95])
        bounds[held] = fitted[held, None] + [0, low, high]
    return [Score(value=value, low=low, high=high, scale=(0, 10)) for value, low, high in bounds.clip(0, 10)]


def by_raters() -> Iterator[Tests]:
    with (CORPUS / "train.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    speakers = np.array([row["speaker"] for row in rows])
    marks = np.array([[float(row[f"overall_{number}"]) for number in range(1, 6)] for row in rows])
    for first, second in permutations(range(5), 2):
        truth = np.delete(marks, [first, second], axis=1).mean(axis=1)
        yield draw_tests(speakers, _as_a_machine(marks[:, first], truth, speakers), marks[:, second], truth)


def by_model() -> Tests:
    bundle, scored = shipped_bundles()["en"], []
    for sentence in sentences("dev"):
        task = Task(text=sentence.text)
        result = assess(*extract(sentence.path.read_bytes(), task, bundle.manifest.recipe), task, bundle)
        if result.scores:
            scored.append((sentence.speaker, result.scores["overall"], sentence.ratings[0]))
    speakers, scores, truth = zip(*scored, strict=True)
    return draw_tests(np.array(speakers), scores, np.array(truth), np.array(truth))


def outcome(tests: Tests, review: np.ndarray, pass_rate: float) -> list[float]:
    """Return the shares that are wrong unreviewed, after each kind of review, and that are borderline."""
    cut = round(float(np.quantile(tests.true, 1 - pass_rate))) + 0.05  # no total lies on it
    wrong = np.array([total.value >= cut for total in tests.totals]) != (tests.true >= cut)
    wrong_if_reviewed = (review >= cut) != (tests.true >= cut)
    margins = np.array([margin(total, cut) for total in tests.totals], float)  # NaN sorts last
    queue = np.argsort(margins, kind="stable")[
        : min(round(REVIEWED * len(wrong)), np.isfinite(margins).sum())
    ]
    saved = wrong.astype(int) - wrong_if_reviewed
    return [
        wrong.mean(),
        wrong.mean() - REVIEWED * saved.mean(),
        wrong.mean() - saved[queue].sum() / len(wrong),
        np.isfinite(margins).mean(),
    ]


def row(name: str, trials: Sequence[Tests], perfect: bool) -> list[str]:
    outcomes = [
        outcome(tests, tests.true if perfect else tests.reviewed, pass_rate)
        for tests in trials
        for pass_rate in PASS_RATES
    ]
    *wrong, borderline = np.mean(outcomes, axis=0)
    held = [
        t.low <= true <= t.high for tests in trials for t, true in zip(tests.totals, tests.true, strict=True)
    ]
    return [name, *(f"{1000 * share:.0f}" for share in wrong), f"{borderline:.0%}", f"{np.mean(held):.0%}"]


def main(model: bool = False) -> None:
    trials = list(by_raters())
    rows = [
        row("A rater, reviewed by another", trials, False),
        row("A rater, reviewed without error", trials, True),
    ]
    if model:
        rows.append(row("`en` on `dev.csv`, reviewed without error", [by_model()], True))
    header = [
        "First score",
        "No review",
        "10% at random",
        "10% nearest first",
        "Borderline",
        "Intervals that hold",
    ]
    print("Wrong decisions in 1,000 tests\n\n" + markdown(header, rows))


if __name__ == "__main__":
    typer.run(main)
