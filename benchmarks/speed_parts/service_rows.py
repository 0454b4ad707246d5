"""Rows measured through HTTP and the queues."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from statistics import fmean, median

from benchmarks.speed_parts.bench import Bench
from benchmarks.speed_parts.service import Memory, Service, warm_service
from benchmarks.speed_parts.table import Row
from benchmarks.speed_parts.workloads import Workload, corpus_clips, spread
from tests.support.servers import PostgresServer, RedisServer


def _throughput(bench: Bench, service: Service, case: str, workload: Workload, rounds: int) -> Iterator[Row]:
    """Throughput rows. The service and the command take turns, since a shared machine's speed drifts."""
    runs = [(*service.score(workload), bench.fresh_run("speakscore", workload)) for _ in range(rounds)]
    elapsed_s, ids = fmean(run_s for run_s, _, _ in runs), runs[-1][1]
    yield Row(f"{case}: {workload.label}", "Throughput, in real time", f"{workload.audio_s / elapsed_s:.1f}x")
    share = fmean(run.elapsed_s for _, _, run in runs) / elapsed_s
    yield Row("", "Share of the throughput of `score`", f"{share:.0%}", target="85%", met=share >= 0.85)
    work_s = service.work_s(ids)
    shares = ", ".join(f"{stage} {seconds / sum(work_s.values()):.0%}" for stage, seconds in work_s.items())
    yield Row("", "Each stage's share of the work", shares)


def _latency(bench: Bench, service: Service, case: str) -> Iterator[Row]:
    answers = bench.workload("answers")
    workload = replace(answers, clips=spread(answers.clips, bench.sizes.repeats))
    timings = [service.score(replace(workload, clips=(clip,))) for clip in workload.clips]
    ours_s = sum(elapsed_s for elapsed_s, _ in timings) / len(timings)
    peer_s = bench.run("peer", workload).elapsed_s / len(timings)
    cells = (
        f"{case}: {workload.label}, one at a time",
        "Upload to result, mean",
        f"{ours_s:.2f} s",
        f"{peer_s:.2f} s",
    )
    yield Row(*cells, target="Under half the peer's", met=ours_s < peer_s / 2)
    hops_ms = 1000 * median(elapsed_s - sum(service.work_s(ids).values()) for elapsed_s, ids in timings)
    measure = "Outside the stages (upload, queue hops, reply), median"
    yield Row("", measure, f"{hops_ms:.0f} ms", target="Under 150 ms", met=hops_ms < 150)


def _peaks(case: str, samples: Sequence[Memory], whole: bool = True) -> Iterator[Row]:
    asr_mb, service_mb = max(s.asr_worker_mb for s in samples), max(s.service_mb for s in samples)
    yield Row(
        case, "Peak memory of an ASR worker", f"{asr_mb:.0f} MB", target="Under 700 MB", met=asr_mb < 700
    )
    if whole:
        cells = "Peak memory of the whole service", f"{service_mb:.0f} MB"
        yield Row("", *cells, target="Under 2 GB", met=service_mb < 2000)


def _served(bench: Bench, case: str, **settings: object) -> Iterator[Row]:
    with warm_service(bench.folder, **settings) as service:
        yield from _throughput(bench, service, case, bench.workload("served-sentences"), bench.sizes.repeats)
        with service.sampling() as samples:  # it takes 2% of two cores, and the peak is with long answers
            yield from _throughput(bench, service, case, bench.workload("served-answers"), 1)
        yield from _latency(bench, service, case)
    yield from _peaks(case, samples, whole=not settings)


def embedded(bench: Bench) -> Iterator[Row]:
    return _served(bench, "HTTP, embedded")


def cluster(bench: Bench) -> Iterator[Row]:
    with RedisServer() as redis, PostgresServer() as postgres:
        urls = {"broker_url": redis.url, "database_url": postgres.new_database()}
        yield from _served(bench, "HTTP, Redis and PostgreSQL", **urls)


def scaling(bench: Bench) -> Iterator[Row]:
    workload, elapsed_s = bench.workload("served-answers"), []
    for processes in ("1", "2"):
        with warm_service(bench.folder, "--asr-processes", processes, threads=1) as service:
            elapsed_s.append(service.score(workload)[0])
    gain = elapsed_s[0] / elapsed_s[1]
    cells = f"HTTP, embedded: {workload.label}", "Two one-thread ASR workers over one", f"{gain:.2f}x"
    yield Row(*cells, target="1.7x", met=gain >= 1.7)


def memory(bench: Bench) -> Iterator[Row]:
    """Memory rows, over ten rounds.

    The first fills the caches and the allocators' pools, so growth counts from its end.
    """
    clips, size = cycle(corpus_clips("en")), max(1, bench.sizes.memory_answers // 10)
    with warm_service(bench.folder) as service, service.sampling() as samples:
        levels_mb = []
        for number in range(10):
            service.score(Workload("en", tuple(islice(clips, size)), read_aloud=number % 2 == 0))
            levels_mb.append(service.memory().service_mb)
    yield from _peaks(f"HTTP, embedded: {10 * size} sentences", samples)
    levels = " / ".join(f"{levels_mb[index]:.0f}" for index in (0, 4, 9))
    cells = f"Memory after {size} / {5 * size} / {10 * size} answers", f"{levels} MB"
    yield Row("", *cells, target="Flat, within 5%", met=levels_mb[-1] <= 1.05 * levels_mb[0])
