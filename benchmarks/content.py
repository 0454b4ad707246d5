"""How often gaming answers are held to 4, and how often honest ones are flagged.

    python -m benchmarks.content              # as text, with evenly spaced words
    python -m benchmarks.content --japanese   # a few model-written Japanese texts
    python -m benchmarks.content --spoken 8   # so many of each kind through Piper and the whole pipeline

It reads the NICT JLE Corpus's `dev` part and `held_out.yaml`, or with `--tuning` the training texts.
Two questions are unrelated if the cosine of their embeddings is under 0.3. Word errors are random
replacements and losses. The picture tasks' rows are optimistic, since one of their prompts is why common
first names count as naming no subject.
"""

import argparse
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.content_parts.cases import Case, Cases
from benchmarks.content_parts.japanese import japanese_cases
from recipes.content.texts import read_written
from recipes.corpus import DATA
from recipes.nict_jle import read_learners
from recipes.sounds import VOICES, silence, spoken
from speakscore.asr.stage import recognise_samples
from speakscore.features.stage import measure
from speakscore.languages import get_language
from speakscore.models.bundle import find_bundle
from speakscore.models.recipe import recipe_for
from speakscore.models.speaking import GAMING_FLAGS
from speakscore.records import SAMPLE_RATE_HZ, Recipe
from speakscore.scoring.scorers import content
from speakscore.scoring.scorers.base import ScorerInput
from speakscore.scoring.screening import screening_flags
from speakscore.scoring.stage import assess
from tests.support.measured import evenly, recognised


@dataclass(frozen=True)
class Outcome:
    flags: set[str]
    content: float
    held: bool  # to an `overall` of 4 or less


def as_text(case: Case) -> Outcome:
    """Without audio there is no `overall`, but a flag or a `content` of 4 holds it to 4."""
    words = evenly(
        " ".join(get_language(case.task.language).split(case.text)), 0.3, 1 / case.words_per_s - 0.3
    )
    recognition = recognised(words, max(words[-1].end_s + 1, case.silent_until_s))
    features = measure(recognition, case.task, Recipe(families=("relevance",)), lambda: np.zeros(0))
    flags = [flag for flag in screening_flags(recognition, features, case.task) if flag.code in GAMING_FLAGS]
    value = content.score(ScorerInput(recognition, features, case.task, flags=flags)).scores["content"].value
    return Outcome({flag.code for flag in flags}, value, bool(flags) or value <= 4)


def through_pipeline(case: Case) -> Outcome:
    """Spoken by one of two Piper voices, and scored by the shipped model."""
    samples = spoken(case.text, VOICES[len(case.text) % 2], steady=True)
    samples = np.append(samples, silence(max(0, case.silent_until_s - len(samples) / SAMPLE_RATE_HZ)))
    bundle = find_bundle(None, "en")
    recipe = recipe_for(bundle, "en")
    recognition = recognise_samples(samples, case.task, recipe)
    result = assess(recognition, measure(recognition, case.task, recipe, lambda: samples), case.task, bundle)
    if not result.scores:
        return Outcome({"short_answer"} if result.reason.code == "too_little_speech" else set(), 0, True)
    flags, scores = {flag.code for flag in result.flags} & GAMING_FLAGS, result.scores
    return Outcome(flags, scores["content"].value, scores["overall"].value <= 4)


def _row(name: str, outcomes: Sequence[Outcome]) -> str:
    codes = sorted(GAMING_FLAGS)
    shares = [
        *(np.mean([code in outcome.flags for outcome in outcomes]) for code in codes),
        np.mean([bool(outcome.flags) for outcome in outcomes]),
        np.mean([outcome.held for outcome in outcomes]),
    ]
    low, median = np.quantile([outcome.content for outcome in outcomes], [0.1, 0.5])
    return (
        f"| {name} | {len(outcomes)} | {' | '.join(f'{s:.1%}' for s in shares)} | {low:.1f} | {median:.1f} |"
    )


def print_table(
    title: str, kinds: dict[str, list[Case]], judge: Callable[[Case], Outcome], size: int
) -> None:
    heads = [title, "n", *(f"`{code}`" for code in sorted(GAMING_FLAGS)), "Any", "Held to 4"]
    heads += ["`content`, lowest tenth", "Median"]
    print(f"\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for name, cases in kinds.items():
        sample = random.Random(name).sample(cases, min(size, len(cases)))
        print(_row(name, [judge(case) for case in sample]), flush=True)


def print_growth(cases: Sequence[Case]) -> None:
    """How often the next sentence of an honest answer lowers its `content`."""
    changes = []
    for case in cases:
        ends = [match.end() for match in re.finditer(r"[.?!](?= |$)", case.text)]
        changes += [*np.diff([as_text(replace(case, text=case.text[:end])).content for end in ends])]
    shares = ", ".join(f"over {points} in {np.mean(np.less(changes, -points)):.1%}" for points in (0.1, 1))
    print(f"\nOf {len(changes)} further sentences of honest answers, `content` fell by {shares}.")


def load_cases(tuning: bool) -> Cases:
    here = Path(__file__).parent
    path = here.parent / "recipes/content/tuning.yaml" if tuning else here / "content_parts/held_out.yaml"
    written = read_written(path)
    return Cases(read_learners(DATA / "nict-jle" / ("train" if tuning else "dev")), written)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--size", type=int, default=1000, help="the most cases of one kind, as text")
    parser.add_argument("--spoken", type=int, metavar="N")
    parser.add_argument("--japanese", action="store_true")
    arguments = parser.parse_args()
    if arguments.japanese:
        print_table("Japanese", japanese_cases(), as_text, arguments.size)
        return
    cases, judge, size = load_cases(arguments.tuning), as_text, arguments.size
    if arguments.spoken:
        judge, size = through_pipeline, arguments.spoken
    print_table("Honest", honest := cases.honest(), judge, size)
    print_table("Under another question", cases.unrelated(), judge, size)
    print_table("Gaming", cases.gaming(), judge, size)
    if not arguments.spoken:
        print_growth(honest["Model-written answers"])


if __name__ == "__main__":
    main()
