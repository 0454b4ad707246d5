"""What the checks add to an answer's processor time, and how the comparison's time grows with the store."""

import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from itertools import cycle
from unittest.mock import patch

import numpy as np
from sqlalchemy import text

from benchmarks.integrity_parts.bench import Bench, new_bench, print_table
from recipes.corpus import joined_answers, sentences
from speakscore.asr import stage
from speakscore.asr.integrity.evidence import with_evidence
from speakscore.features.stage import measure
from speakscore.integrity import passages, queries
from speakscore.integrity.queries import HashedWords, IndexedAnswer
from speakscore.languages import get_language
from speakscore.models.bundle import Bundle, shipped_bundles
from speakscore.records import Fingerprint, Landmarks, Recognition, Task
from speakscore.scoring.stage import assess
from tests.support.compared import SCRIPT, sample_recording, saying

_STEP, _REPEATS = 1000, 31


def _timed(function: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    started = clock()
    function()
    return 1000 * (clock() - started)


@cache
def _english() -> Bundle:
    return shipped_bundles()["en"]


def _answer_ms(bench: Bench, samples: np.ndarray, task: Task) -> tuple[float, float, float]:
    """Return the processor time of the three stages, of the checks' part in them, and of the comparison."""
    bundle = _english()
    recipe, evidence_ms = bundle.manifest.recipe, []

    def timed_evidence(*arguments: object) -> Recognition:
        started = time.process_time()
        recognition = with_evidence(*arguments)
        evidence_ms.append(1000 * (time.process_time() - started))
        return recognition

    started = time.process_time()
    with patch.object(stage, "with_evidence", timed_evidence):
        recognition = stage.recognise_samples(samples, task, recipe)
    assess(recognition, measure(recognition, task, recipe, lambda: samples), task, bundle)
    stages_ms = 1000 * (time.process_time() - started)
    return stages_ms, sum(evidence_ms), _timed(partial(bench.flags, recognition, *bench.new_answers(1)))


def report_share(postgres: bool) -> None:
    cases = {
        "A sentence with its text": [(s.samples(), Task(text=s.text)) for s in sentences("dev")[::40]],
        "A joined answer without": [(answer.samples(), Task()) for answer in joined_answers("dev")[::20]],
    }
    rows = []
    with new_bench(postgres) as bench:
        for name, answers in cases.items():
            stages, evidence, comparison = np.mean([_answer_ms(bench, *one) for one in answers][1:], axis=0)
            added = (evidence + comparison) / (stages - evidence)
            rows.append(
                [name, *(f"{ms:.1f} ms" for ms in (stages - evidence, evidence, comparison)), f"{added:.1%}"]
            )
    print_table(["Processor time", "Without the checks", "In the ASR stage", "Comparison", "Added"], rows)


def _random_answer(rng: np.random.Generator, landmark_count: int, word_count: int) -> Recognition:
    codes = rng.integers(2**63, size=landmark_count, dtype=np.uint64)
    keys = rng.integers(2**36, size=max(10, landmark_count // 4), dtype=np.uint64)
    probes = rng.integers(2**36, size=max(160, 4 * landmark_count), dtype=np.uint64)
    fingerprint = Fingerprint(Landmarks(np.arange(landmark_count, dtype=np.uint16) * 30, codes), keys, probes)
    return saying(" ".join(rng.choice(SCRIPT.split(), word_count)), Recognition(fingerprint=fingerprint))


def _grow(bench: Bench, rng: np.random.Generator) -> None:
    """Of 100 answers, 2 are one recording, 2 are one script, 16 are other open answers and 80 sentences."""
    recording, (hashes, _) = (
        sample_recording().fingerprint,
        passages.hash_words(SCRIPT.split(), get_language("en")),
    )
    script, essay = (
        HashedWords(np.resize(hashes, n), np.zeros((n, 2), np.uint16)) for n in (len(hashes), 100)
    )
    short, long = (_random_answer(rng, count, 0).fingerprint.landmarks for count in (10, 100))
    kinds = [
        *[(IndexedAnswer(recording.landmarks, None), lambda: recording.keys)] * 2,
        *[(IndexedAnswer(None, script), lambda: passages.shingles(hashes))] * 2,
        *[(IndexedAnswer(long, essay), lambda: rng.integers(2**63, size=75))] * 16,
        *[(IndexedAnswer(short, None), lambda: rng.integers(2**36, size=10))] * 80,
    ]
    answers = bench.new_answers(_STEP)
    with bench.store.write() as conn:
        for answer, (summary, keys) in zip(answers, cycle(kinds)):
            queries.add(conn, answer, summary, keys())


def _stored_bytes(bench: Bench, postgres: bool) -> int:
    tables = "('compared_answers', 'compared_answer_keys')"
    query = (
        f"SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relname IN {tables}"
        if postgres
        else f"SELECT sum(pgsize) FROM dbstat JOIN sqlite_schema USING (name) WHERE tbl_name IN {tables}"
    )
    with bench.store.read() as conn:
        return int(conn.scalar(text(query)))


def report_scale(postgres: bool, largest: int) -> None:
    """The two stores take turns, so that a busy moment of the machine slows both."""
    rng, sizes = np.random.default_rng(0), (largest // 10, largest)
    cases = {
        "A new sentence": lambda: _random_answer(rng, 10, 0),
        "A new open answer": lambda: _random_answer(rng, 100, 100),
        "The recording that 2% share": sample_recording,
        "The script that 2% share": lambda: saying(SCRIPT),
    }
    # The server's work counts too, so with PostgreSQL the time is the clock's.
    clock = time.perf_counter if postgres else time.process_time
    with ExitStack() as stack:
        benches, rows = [stack.enter_context(new_bench(postgres)) for _ in sizes], []
        for bench, size in zip(benches, sizes, strict=True):
            for _ in range(size // _STEP):
                _grow(bench, rng)
            if postgres:  # as its autovacuum would
                with bench.store.write() as conn:
                    conn.exec_driver_sql("ANALYZE")
        for name, make in cases.items():
            runs_ms = [
                [_timed(partial(bench.flags, make(), *bench.new_answers(1)), clock) for bench in benches]
                for _ in range(_REPEATS)
            ]
            rows.append(
                [name, *(f"{statistics.median(column):.1f} ms" for column in zip(*runs_ms, strict=True))]
            )
        stored = [_stored_bytes(bench, postgres) / size for bench, size in zip(benches, sizes, strict=True)]
    rows.append(["Stored for each answer", *(f"{size / 1000:.1f} kB" for size in stored)])
    print_table([f"Median of {_REPEATS}", *(f"{size:,} answers" for size in sizes)], rows)
