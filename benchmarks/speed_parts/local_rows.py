"""Rows measured through `speakscore score`."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from statistics import median

from benchmarks.speed_parts.bench import Bench, Run, run_child
from benchmarks.speed_parts.table import Row
from benchmarks.speed_parts.workloads import Workload, timed_workload
from tests.support.service import SPEAKSCORE

Rows = Callable[[Bench], Iterator[Row]]


def _summary(workload: Workload, run: Run) -> str:
    errors = f"{workload.error_name} {workload.error_rate(run.transcripts):.0%}"
    return f"{workload.speed(run.elapsed_s)}, {errors}, {run.peak_mb:.0f} MB"


def throughput(name: str, target: float | None = None) -> Rows:
    def rows(bench: Bench) -> Iterator[Row]:
        workload = bench.workload(name)
        ours, peer = bench.run("speakscore", workload), bench.peer_run(workload)
        cells = f"`score`: {workload.label}", _summary(workload, ours), f"Peer: {_summary(workload, peer)}"
        yield Row.of_speeds(*cells, peer.elapsed_s / ours.elapsed_s, target)

    return rows


def japanese_default(bench: Bench) -> Iterator[Row]:
    workload = bench.workload("ja-sentences")
    case = f"`score`: {workload.label}, on whisper-small, the default"
    yield Row(case, _summary(workload, bench.run("shipped", workload)))


def error_rate(name: str, margin_points: float) -> Rows:
    def rows(bench: Bench) -> Iterator[Row]:
        workload = bench.workload(name)
        runs = bench.run("speakscore", workload), bench.peer_run(workload)
        ours, peer = (100 * workload.error_rate(run.transcripts) for run in runs)
        cells = f"`score`: {workload.label}, {workload.error_name}", f"{ours:.1f}%", f"Peer: {peer:.1f}%"
        yield Row(*cells, target=f"At most {margin_points:g} points more", met=ours <= peer + margin_points)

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
    ours = f"{long.speed(run.elapsed_s)}, {run.peak_mb:.0f} MB"
    compared = (
        f"Answers of {parts.audio_s / len(parts.clips):.0f} s: {parts.speed(part_cost * parts.audio_s)}"
    )
    yield Row.of_speeds(
        f"`score`: {long.label}", ours, compared, part_cost * long.audio_s / run.elapsed_s, 0.77
    )


def _seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    started = clock()
    work()
    return clock() - started


def start(bench: Bench) -> Iterator[Row]:
    clip = bench.workload("sentences").clips[0]
    score = [*SPEAKSCORE, "score", str(clip.path), "--text", clip.text, "--json"]
    works = (
        lambda: subprocess.check_output(score),
        lambda: run_child(bench.peer, "en", [], [str(clip.path)]),
    )
    # The first round fills the caches.
    rounds = [[_seconds(work) for work in works] for _ in range(1 + bench.sizes.repeats)][1:]
    ours_s, peer_s = map(median, zip(*rounds, strict=True))
    case = "`score`: one sentence, from start to exit"
    yield Row.of_speeds(case, f"{ours_s:.2f} s", f"Peer: {peer_s:.2f} s", peer_s / ours_s, 1)


def features(bench: Bench) -> Iterator[Row]:
    command = [
        sys.executable,
        "-m",
        "benchmarks.speed_parts.feature_speed",
        bench.workload("answers").clips[0].path,
    ]
    readable, acoustic = map(float, subprocess.check_output(command, text=True).split())
    yield Row("An answer's readable measures, one core", f"{readable:.0f}x real time")
    case = "The same with the 383 acoustic features"
    yield Row(case, f"{acoustic:.0f}x real time", target="200x", met=acoustic >= 200)
