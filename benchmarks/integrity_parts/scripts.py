"""`memorised`, through the database, on learners' answers to the same few interview tasks."""

import numpy as np

from benchmarks.integrity_parts.bench import new_bench, print_table, share
from recipes.corpus import DATA
from recipes.nict_jle import read_learners
from speakscore.integrity import texts
from speakscore.records import Recognition
from tests.support.compared import saying

_SCRIPT_WORDS, _SCRIPTS = 80, 60


def _answers(part: str) -> list[list[str]]:
    """Return each learner's introduction and three tasks, as lists of words."""
    interviews = read_learners(DATA / "nict-jle" / part)
    return [s.words for one in interviews for s in one.sections if s.kind == "task" or s.stage == 1]


def _misheard(
    words: list[str], error_rate: float, vocabulary: list[str], rng: np.random.Generator
) -> Recognition:
    """Replace, drop or add single words at random, which breaks more runs than a recogniser's bursts do."""
    heard = []
    for word in words:
        other = vocabulary[rng.integers(len(vocabulary))]
        wrong = [[other], [other], [other], [], [word, other]][rng.integers(5)]
        heard += wrong if rng.random() < error_rate else [word]
    return saying(" ".join(heard))


def report() -> None:
    rng, earlier, later = np.random.default_rng(0), _answers("train"), _answers("dev")
    vocabulary = [word for words in earlier for word in words]
    with new_bench() as bench:
        flags = [bench.flags(saying(" ".join(words))) for words in (*earlier, *later)]
    print(f"Honest answers flagged, after {len(earlier):,} others: {share(flags[len(earlier) :])}\n")
    scripts = [words[:_SCRIPT_WORDS] for words in later if len(words) >= _SCRIPT_WORDS][::3][:_SCRIPTS]
    rows = []
    for error_rate in (0.05, 0.1, 0.2):
        with new_bench() as bench:
            for script in scripts:
                bench.flags(_misheard(script, error_rate, vocabulary, rng))
            shared = [bench.flags(_misheard(script, error_rate, vocabulary, rng)) for script in scripts]
            texts.put(
                bench.store, "default", {str(n): texts.Text(text=" ".join(s)) for n, s in enumerate(scripts)}
            )
            recited = [bench.flags(_misheard(script, error_rate, vocabulary, rng)) for script in scripts]
            listed = [any(flag.listed_text for flag in flags) for flags in recited]
        rows.append([f"{error_rate:.0%}", share(shared), share(listed)])
    print_table(["Word errors in each transcript", "Said by one other candidate", "Listed"], rows)
