"""A real `speakscore serve`, as a client and an operator see it."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from threading import Event, Thread

import psutil

from benchmarks.speed_parts.workloads import Workload, sentence_workload, timed_workload
from speakscore.client import Client
from speakscore.settings.speech import core_count
from tests.support.servers import eventually
from tests.support.service import Running, serving

_SAMPLE_EVERY_S = 2


@dataclass(frozen=True)
class Memory:
    asr_worker_mb: float  # resident, of the largest
    service_mb: float  # proportional, so that a page shared by several processes counts once


@dataclass(frozen=True)
class Service:
    running: Running
    client: Client

    def score(self, workload: Workload) -> tuple[float, list[str]]:
        """Score a workload. Returns the seconds from the first upload to the last result, and the ids."""
        uploads = [(clip.path.read_bytes(), workload.fields(clip)) for clip in workload.clips]
        started = time.perf_counter()
        ids = [self.client.submit(audio, **fields).id for audio, fields in uploads]
        results = [self.client.wait(response_id, 3600) for response_id in ids]
        elapsed_s = time.perf_counter() - started
        if failed := [result.reason for result in results if result.status == "failed"]:
            raise RuntimeError(f"{len(failed)} answers failed: {failed[0]}")
        return elapsed_s, ids

    def work_s(self, ids: Sequence[str]) -> Counter[str]:
        """The seconds that each stage spent on these answers, from the service's log."""

        def logged() -> list[dict] | None:
            lines = [line for line in self.running.log.read_text().split("\n")[:-1] if "stage ended" in line]
            runs = [run for run in map(json.loads, lines) if run["id"] in ids]
            return runs if sum(run["stage"] == "scoring" for run in runs) >= len(ids) else None

        seconds: Counter[str] = Counter()
        for run in eventually(logged):
            seconds[run["stage"]] += run["work_s"]
        return seconds

    def memory(self) -> Memory:
        root, asr, total = psutil.Process(self.running.process.pid), 0, 0
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                used = process.memory_full_info()
                total += getattr(used, "pss", used.rss)
                asr = max(asr, used.rss * ("worker asr" in " ".join(process.cmdline())))
        return Memory(asr / 1e6, total / 1e6)

    @contextmanager
    def sampling(self) -> Iterator[list[Memory]]:
        samples, ended = [], Event()

        def sample() -> None:
            while not ended.wait(_SAMPLE_EVERY_S):
                samples.append(self.memory())

        thread = Thread(target=sample)
        thread.start()
        try:
            yield samples
            samples.append(self.memory())
        finally:
            ended.set()
            thread.join()


@contextmanager
def warm_service(folder: Path, *arguments: str, **settings: object) -> Iterator[Service]:
    with (
        serving(Path(mkdtemp(dir=folder)), *arguments, **settings) as running,
        Client(running.url, running.key) as client,
    ):
        service = Service(running, client)
        for _ in range(2):  # a worker that is still loading misses the first round
            service.score(sentence_workload("en", core_count()))
        service.score(timed_workload("en", 1, 25))  # loads the language models
        yield service
