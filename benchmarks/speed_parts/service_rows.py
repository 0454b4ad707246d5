"""Rows measured through HTTP, the WebSocket and the queues."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from threading import Event

from benchmarks import streaming
from benchmarks.speed_parts.bench import Bench
from benchmarks.speed_parts.service import Memory, Service, warm_service
from benchmarks.speed_parts.table import Row
from benchmarks.speed_parts.workloads import (
    Workload,
    corpus_clips,
    one_voice_workload,
    sentence_workload,
    timed_workload,
)
from speakscore.settings.speech import core_count
from tests.support.servers import PostgresServer, RedisServer

_REAL_TIME_S = 4.0  # at the end of a stream
_MAX_SERVICE_MB = 2000


def _sentences(bench: Bench, service: Service, case: str) -> Row:
    workload = bench.workload("served-sentences")
    elapsed_s, local_s = service.score(workload)[0], bench.run("speakscore", workload).elapsed_s
    cells = f"{case}: {workload.label}", workload.speed(elapsed_s), f"`score`: {workload.speed(local_s)}"
    return Row.of_speeds(*cells, local_s / elapsed_s, 0.85)


def _answers(bench: Bench, service: Service) -> Row:
    """Only the service compares an answer with earlier ones, so this row has every check."""
    workload = bench.workload("answers")
    elapsed_s, peer_s = service.score(workload)[0], bench.peer_run(workload).elapsed_s
    case = f"HTTP: {workload.label}, with the integrity checks"
    cells = workload.speed(elapsed_s), f"Peer: {workload.speed(peer_s)}"
    return Row.of_speeds(case, *cells, peer_s / elapsed_s, 2.2)


def _wait(service: Service, workload: Workload, voices: str = "") -> Row:
    """The wait for one answer's result, from the end of its stream and from the start of its upload."""
    (clip,) = workload.clips
    upload_s = streaming.upload(service, clip, workload.fields(clip)).wait_s
    ahead_s = max(0.0, clip.duration_s - upload_s - _REAL_TIME_S)  # the service catches up meanwhile

    def due_s(position_s: float) -> float:
        return max(0.0, position_s - ahead_s)

    stream_s = streaming.speak(service, clip, 0, Event(), workload.fields(clip), due_s).wait_s
    cells = f"WebSocket: {workload.label}{voices}", f"{stream_s:.2f} s wait", f"HTTP: {upload_s:.2f} s wait"
    return Row.of_speeds(*cells, upload_s / stream_s, None)


def _peak(case: str, samples: Sequence[Memory]) -> Row:
    asr_mb, service_mb = max(s.asr_worker_mb for s in samples), max(s.service_mb for s in samples)
    ours = f"{service_mb:.0f} MB; an ASR worker {asr_mb:.0f} MB"
    return Row(case, ours, target="Under 2 GB", met=service_mb < _MAX_SERVICE_MB)


def _reading(language: str, duration_s: float) -> Workload:
    return replace(timed_workload(language, 1, duration_s), read_aloud=True)


def embedded(bench: Bench) -> Iterator[Row]:
    sizes = bench.sizes
    english = [
        (sentence_workload("en", 1), ""),
        (timed_workload("en", 1, sizes.answer_s), ""),
        (one_voice_workload(sizes.long_s), ", in one voice"),
        (_reading("en", sizes.long_s), ", in many voices"),
    ]
    japanese = [sentence_workload("ja", 1), _reading("ja", sizes.answer_s)]
    with warm_service(bench.folder) as service:
        with service.sampling() as samples:  # it takes 2% of two cores, and the peak is with long answers
            yield _answers(bench, service)
            yield from (_wait(service, *case) for case in english)
        yield _sentences(bench, service, "HTTP")
        with service.sampling() as with_japanese:
            service.score(sentence_workload("ja", 2 * core_count()))  # each worker loads whisper-small
            yield from (_wait(service, workload) for workload in japanese)
    yield _peak("Peak memory of `serve`, English", samples)
    yield _peak("The same once it has scored Japanese too", with_japanese)


def cluster(bench: Bench) -> Iterator[Row]:
    with RedisServer() as redis, PostgresServer() as postgres:
        urls = {"broker_url": redis.url, "database_url": postgres.new_database()}
        with warm_service(bench.folder, **urls) as service:
            yield _sentences(bench, service, "HTTP on Redis and PostgreSQL")


def scaling(bench: Bench) -> Iterator[Row]:
    workload, elapsed_s = bench.workload("scaling"), []
    for processes in ("1", "2"):
        with warm_service(bench.folder, "--asr-processes", processes, threads=1) as service:
            elapsed_s.append(service.score(workload)[0])
    one, two = map(workload.speed, elapsed_s)
    case = f"HTTP: {workload.label}, two one-thread ASR workers"
    yield Row.of_speeds(case, two, f"One worker: {one}", elapsed_s[0] / elapsed_s[1], 1.7)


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
    yield _peak(f"Peak memory of `serve` over {10 * size} sentences", samples)
    levels = " / ".join(f"{levels_mb[index]:.0f}" for index in (0, 4, 9))
    cells = f"Memory after {size} / {5 * size} / {10 * size} answers", f"{levels} MB"
    yield Row(*cells, target="Flat, within 5%", met=levels_mb[-1] <= 1.05 * levels_mb[0])
