"""Streaming against uploading: the result, the wait for it, and how many candidates can speak at once.

    python -m benchmarks.streaming [--answers 5] [--candidates N]

It runs `speakscore serve` for about three and a half minutes, and needs speechocean762. Each answer is 45 s
of its read sentences, as Opus and with a prompt, and no two begin alike.

1. Some answers are uploaded one at a time, erased, and then streamed in real time, starting 3 s apart. A wait
   runs from the upload's start, or from the stream's last audio, until the client has the result.
2. A candidate starts every 45/N s, so that N speak at once. The waits are those of the N answers that end
   under that load. The processor time is the service's over the same 45 s, without this program's.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import numpy as np
import psutil
import typer

from benchmarks.speed_parts.service import Service, warm_service
from benchmarks.speed_parts.workloads import Clip, Workload, timed_workload
from speakscore.client import Fields
from speakscore.result import Assessment, Result
from speakscore.settings.speech import core_count

ANSWER_S = 45.0
PIECE_S = 0.25
APART_S = 3.0
CANDIDATES_PER_CORE = 12
OPEN_ANSWER = Fields(prompt=Workload("en", ()).prompt)


class Stopped(Exception):
    pass


@dataclass(frozen=True)
class Timed:
    result: Result
    wait_s: float


def upload(service: Service, clip: Clip, fields: Fields = OPEN_ANSWER) -> Timed:
    audio, started = clip.path.read_bytes(), time.perf_counter()
    result = service.client.wait(service.client.submit(audio, **fields).id, 600)
    timed = Timed(result, time.perf_counter() - started)
    service.client.delete(result.id)  # or its stream would be flagged as a copy
    return timed


def speak(
    service: Service,
    clip: Clip,
    delay_s: float,
    stop: Event,
    fields: Fields = OPEN_ANSWER,
    due_s: Callable[[float], float] = lambda position_s: position_s,
) -> Timed:
    """Stream a clip. `due_s` says when the audio up to a position is sent: by default, in real time."""
    audio, ended = clip.path.read_bytes(), []

    def microphone() -> Iterator[bytes]:
        count, started = round(clip.duration_s / PIECE_S), time.perf_counter()
        for number in range(1, count + 1):
            if stop.wait(started + due_s(number * PIECE_S) - time.perf_counter()):
                raise Stopped
            yield audio[(number - 1) * len(audio) // count : number * len(audio) // count]
        ended.append(time.perf_counter())

    if stop.wait(delay_s):
        raise Stopped
    return Timed(service.client.stream(microphone(), **fields), time.perf_counter() - ended[0])


def start_speaking(
    pool: ThreadPoolExecutor, service: Service, clips: Sequence[Clip], apart_s: float, stop: Event
) -> list[Future[Timed]]:
    """Start each answer so that they end `apart_s` apart, the first in `ANSWER_S`."""
    delays_s = [number * apart_s + ANSWER_S - clip.duration_s for number, clip in enumerate(clips)]
    return [pool.submit(speak, service, *given, stop) for given in zip(clips, delays_s, strict=True)]


def assessment(timed: Timed) -> dict[str, object]:
    return timed.result.model_dump(include=set(Assessment.model_fields))


def compare(service: Service, clips: Sequence[Clip]) -> bool:
    uploaded = [upload(service, clip) for clip in clips]
    with ThreadPoolExecutor(len(clips)) as pool:
        streamed = [future.result() for future in start_speaking(pool, service, clips, APART_S, Event())]
    print("| Audio | Upload | Stream | Ratio | Same result |\n|---|---|---|---|---|")
    same, ratios = [], []
    for clip, whole, live in zip(clips, uploaded, streamed, strict=True):
        same.append(assessment(whole) == assessment(live) and live.result.status == "scored")
        ratios.append(live.wait_s / whole.wait_s)
        times = f"{whole.wait_s:.2f} s | {live.wait_s:.2f} s | {ratios[-1]:.2f}"
        print(f"| {clip.duration_s:.0f} s | {times} | {'yes' if same[-1] else 'NO'} |")
    print(
        f"Median ratio {np.median(ratios):.2f}, median wait {np.median([t.wait_s for t in streamed]):.2f} s."
    )
    for name, runs in (("an upload", uploaded), ("a stream's end", streamed)):
        work_s = service.work_s([timed.result.id for timed in runs])
        stages = ", ".join(f"{stage} {seconds / len(runs):.2f} s" for stage, seconds in work_s.items())
        rest_s = (sum(timed.wait_s for timed in runs) - work_s.total()) / len(runs)
        print(f"Mean wait after {name}: {stages}, storing and waking {rest_s:.2f} s.", flush=True)
    return all(same)


def processor_s(service: Service) -> float:
    root, total = psutil.Process(service.running.process.pid), 0.0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return total


def carry(service: Service, clips: Sequence[Clip]) -> None:
    """The second half of the clips only keep up the load, and are broken off."""
    count, stop = len(clips) // 2, Event()
    with ThreadPoolExecutor(len(clips)) as pool:
        try:
            answers = start_speaking(pool, service, clips, ANSWER_S / count, stop)
            time.sleep(ANSWER_S)
            before_s = processor_s(service)
            time.sleep(ANSWER_S)
            cores = (processor_s(service) - before_s) / ANSWER_S
            waits_s = [future.result().wait_s for future in answers[:count]]
        finally:
            stop.set()
    median_s, slow_s = np.percentile(waits_s, [50, 95])
    print(
        f"{count} candidates at once: median wait {median_s:.2f} s, 95th percentile {slow_s:.2f} s, with "
        f"{cores:.2f} of {core_count()} cores busy: {count / cores:.0f} candidates for each busy core."
    )


def main(answers: int = 5, candidates: int = CANDIDATES_PER_CORE * core_count()) -> None:
    clips = timed_workload("en", answers + 2 * candidates, ANSWER_S).clips
    print(f"{len(clips)} answers of {np.mean([clip.duration_s for clip in clips]):.0f} s.", flush=True)
    with tempfile.TemporaryDirectory() as folder, warm_service(Path(folder)) as service:
        same = not answers or compare(service, clips[:answers])
        if candidates:
            carry(service, clips[answers:])
    if not same:
        sys.exit("FAILED: a streamed answer's result is not its upload's.")


if __name__ == "__main__":
    typer.run(main)
