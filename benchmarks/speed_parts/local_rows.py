"""Rows measured through `speakscore score`."""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from statistics import median

from benchmarks.speed_parts.bench import Bench, run_child
from benchmarks.speed_parts.table import Row
from benchmarks.speed_parts.workloads import Workload, timed_workload
from tests.support.service import SPEAKSCORE

Rows = Callable[[Bench], Iterator[Row]]
_NUMERIC = {"numpy", "scipy", "pandas", "sklearn", "librosa", "numba", "onnxruntime", "ctranslate2", "av"}


def _error_row(bench: Bench, workload: Workload, case: str, margin_points: float | None = None) -> Row:
    rates = [100 * workload.error_rate(run.transcripts) for run in bench.runs(workload)]
    cells = [f"{rate:.1f}%" for rate in rates]
    if margin_points is None:
        return Row(case, workload.error_name, *cells)
    target = f"At most {margin_points:g} points above the peer"
    return Row(case, workload.error_name, *cells, target=target, met=rates[0] <= rates[1] + margin_points)


def throughput(name: str, target: float | None = None) -> Rows:
    def rows(bench: Bench) -> Iterator[Row]:
        workload = bench.workload(name)
        ours, *peers = runs = bench.runs(workload)
        speeds = [f"{workload.audio_s / run.elapsed_s:.1f}x" for run in runs]
        yield Row(f"`score`: {workload.label}", "Throughput, in real time", *speeds)
        leads = [peer.elapsed_s / ours.elapsed_s for peer in peers]
        verdict = {"target": f"{target:g}x the peer", "met": leads[0] >= target} if target else {}
        yield Row("", "speakscore's throughput over the peer's", "", *(f"{n:.2f}x" for n in leads), **verdict)
        yield Row("", "Peak memory", *(f"{run.peak_mb:.0f} MB" for run in runs))
        yield _error_row(bench, workload, "")

    return rows


def error_rate(name: str, margin_points: float) -> Rows:
    def rows(bench: Bench) -> Iterator[Row]:
        workload = bench.workload(name)
        yield _error_row(bench, workload, f"`score`: {workload.label}", margin_points)

    return rows


def length(bench: Bench) -> Iterator[Row]:
    """Rows that compare the speed on one long answer with the speed on its parts, each scored alone."""
    longest_s = bench.sizes.longest_s
    long = timed_workload("en", 1, longest_s)
    parts = timed_workload("en", bench.sizes.repeats, longest_s / 10, within_s=longest_s)
    part_cost = (
        sum(bench.run("speakscore", Workload("en", (c,))).elapsed_s for c in parts.clips) / parts.audio_s
    )
    run = bench.run("speakscore", long)
    ratio = run.elapsed_s / long.audio_s / part_cost
    measure = f"Time for each second of audio, over that of {parts.audio_s / len(parts.clips):.0f} s answers"
    yield Row(f"`score`: {long.label}", measure, f"{ratio:.2f}x", target="Within 1.3x", met=ratio <= 1.3)
    yield Row("", "Peak memory", f"{run.peak_mb:.0f} MB")


def _seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    started = clock()
    work()
    return clock() - started


def start(bench: Bench) -> Iterator[Row]:
    command = [sys.executable, "-X", "importtime", *SPEAKSCORE[1:], "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    numeric = sorted(_NUMERIC & set(re.findall(r"\| +(\w+)$", imports, re.MULTILINE)))
    listed = ", ".join(numeric) or "none"
    yield Row("`--help`", "Numeric libraries imported", listed, target="None", met=not numeric)
    clip = bench.workload("sentences").clips[0]
    score = [*SPEAKSCORE, "score", str(clip.path), "--text", clip.text, "--json"]
    works = (lambda: subprocess.check_output(score), lambda: run_child("peer", "en", [], [str(clip.path)]))
    # The first round fills the caches.
    rounds = [[_seconds(work) for work in works] for _ in range(1 + bench.sizes.repeats)][1:]
    ours_s, peer_s = map(median, zip(*rounds, strict=True))
    cells = "Process start to exit, median", f"{ours_s:.2f} s", f"{peer_s:.2f} s"
    yield Row("`score`: one sentence", *cells, target="No slower than the peer", met=ours_s <= peer_s)


def features(bench: Bench) -> Iterator[Row]:
    command = [
        sys.executable,
        "-m",
        "benchmarks.speed_parts.feature_speed",
        bench.workload("answers").clips[0].path,
    ]
    readable, acoustic = map(float, subprocess.check_output(command, text=True).split())
    yield Row(
        "Features of one joined answer, one core", "Readable measures, in real time", f"{readable:.0f}x"
    )
    yield Row("", "With the 383 acoustic features", f"{acoustic:.0f}x", target="200x", met=acoustic >= 200)
