"""The processor time and memory that the language families add to a 60 s answer."""

import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import psutil

from benchmarks.accuracy_parts.study import table
from benchmarks.language_parts.recognised import RECIPE
from recipes.sounds import TALKS, spoken
from speakscore.asr.stage import recognise_samples
from speakscore.features.stage import measure
from speakscore.records import SAMPLE_RATE_HZ, Recipe, Recognition, Task

_RUNS = 5


def _features_cost(recognition: Recognition) -> list[tuple[float, int]]:
    """The time and the resident memory without the language families and then with them."""
    costs = []
    for recipe in (Recipe(), RECIPE):
        times_s = []
        for _ in range(_RUNS):
            start_s = time.process_time()
            measure(recognition, Task(), recipe, lambda: np.zeros(0))
            times_s.append(time.process_time() - start_s)
        costs.append((min(times_s), psutil.Process().memory_info().rss))
    return costs


def cost() -> str:
    """Set SPEAKSCORE_THREADS=1, so that the recogniser's threads do not count their waiting."""
    samples, times_s = spoken(" ".join(TALKS[:2]), steady=True)[: 60 * SAMPLE_RATE_HZ], []
    for _ in range(_RUNS):
        start_s = time.process_time()
        recognition = recognise_samples(samples, Task(), RECIPE)
        times_s.append(time.process_time() - start_s)
    with ProcessPoolExecutor(1, get_context("spawn")) as worker:
        (plain_s, plain_bytes), (full_s, full_bytes) = worker.submit(_features_cost, recognition).result()
    before_s, added_s = min(times_s) + plain_s, full_s - plain_s
    return table(
        f"A {len(samples) / SAMPLE_RATE_HZ:.0f} s answer of {len(recognition.words)} words",
        ["Time without", "Time added", "Memory added to a features worker"],
        [
            [
                f"{before_s:.2f} s",
                f"{added_s:.3f} s ({added_s / before_s:.1%})",
                f"{(full_bytes - plain_bytes) / 1e6:.0f} MB",
            ]
        ],
    )
