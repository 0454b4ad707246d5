"""Real recordings through HTTP and the queues must end as `speakscore score` scores them.

    python -m benchmarks.parity [--count 100] [--asr-processes N] [--threads N]

It also reports what the idle service costs.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import psutil

from recipes.corpus import sentences
from speakscore.client import Client
from tests.support.service import SPEAKSCORE, Running, environment, serving

PARTS = ("status", "model", "scores", "reason", "needs_review", "flags", "transcript", "reading", "measures")
_IDLE_S = 10

Answer = tuple[Path, str]


def choose(count: int) -> list[Answer]:
    """Spread over the speakers, and every other one without its text."""
    corpus = sentences("dev")
    chosen = corpus[:: max(1, len(corpus) // count)][:count]
    return [(one.path, one.text if index % 2 else "") for index, one in enumerate(chosen)]


def through_http(service: Running, answers: list[Answer]) -> list[dict[str, Any]]:
    with Client(service.url, service.key) as client:
        ids = [client.submit(path, text=text).id for path, text in answers]
        return [client.wait(response_id).model_dump(mode="json") for response_id in ids]


def in_process(folder: Path, answers: list[Answer]) -> list[dict[str, Any]]:
    with (folder / "answers.csv").open("w", newline="") as table:
        csv.writer(table).writerows([("audio", "text"), *answers])
    command = [*SPEAKSCORE, "score", "--manifest", table.name, "--json"]
    return [
        json.loads(line) for line in subprocess.check_output(command, env=environment(folder)).splitlines()
    ]


def idle_cost(service: Running) -> str:
    root = psutil.Process(service.process.pid)
    family = [root, *root.children(recursive=True)]
    before_s = sum(sum(member.cpu_times()[:2]) for member in family)
    time.sleep(_IDLE_S)
    share = (sum(sum(member.cpu_times()[:2]) for member in family) - before_s) / _IDLE_S
    memory_mb = sum(member.memory_full_info().pss for member in family) / 2**20
    return f"Idle afterwards: {len(family)} processes, {share:.1%} of one core, {memory_mb:.0f} MB (PSS)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--asr-processes")
    parser.add_argument("--threads", default="")
    options = parser.parse_args()
    arguments = ["--asr-processes", options.asr_processes] if options.asr_processes else []
    answers = choose(options.count)
    with tempfile.TemporaryDirectory() as folder:
        with serving(Path(folder), *arguments, threads=options.threads) as service:
            through_http(service, answers[:2])
            started = time.perf_counter()
            served = through_http(service, answers)
            elapsed_s, statuses = time.perf_counter() - started, Counter(one["status"] for one in served)
            print(f"Through HTTP: {elapsed_s:.1f} s, {dict(statuses)}")
            print(idle_cost(service), flush=True)
        direct = in_process(Path(folder), answers)

    differing = 0
    for (path, _), ours, theirs in zip(answers, served, direct, strict=True):
        if parts := [part for part in PARTS if ours[part] != theirs[part]]:
            differing += 1
            print(f"{path.name} differs in {', '.join(parts)}")
    print(f"Equal to `speakscore score`: {len(answers) - differing} of {len(answers)}")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
