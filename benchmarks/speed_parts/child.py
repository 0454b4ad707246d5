"""One timed run in a process of its own, so that its memory is its own. The job comes on standard input."""

import io
import json
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from typing import Any

Engine = Callable[[list[str]], list[str]]


def speakscore(_: dict[str, Any]) -> Engine:
    """An engine that runs the `speakscore` command itself with the arguments that it is given."""
    from speakscore.cli.main import app

    def score(arguments: list[str]) -> list[str]:
        with redirect_stdout(io.StringIO()) as output:
            app(["score", "--json", *arguments], standalone_mode=False)
        return [json.loads(line)["transcript"]["text"] for line in output.getvalue().splitlines()]

    return score


def peer(job: dict[str, Any]) -> Engine:
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    fastest = job["engine"] == "fastest"
    workers = min(job["cores"], len(job["timed"])) if fastest else 1
    model = WhisperModel(
        job["model"], "cpu", compute_type="int8", cpu_threads=job["cores"] // workers, num_workers=workers
    )

    def transcribe(path: str) -> str:
        engine, options = (BatchedInferencePipeline(model), {"beam_size": 1}) if fastest else (model, {})
        segments, _ = engine.transcribe(path, language=job["language"], word_timestamps=True, **options)
        return "".join(segment.text for segment in segments)

    pool = ThreadPoolExecutor(workers)
    return lambda paths: list(pool.map(transcribe, paths))


def main() -> None:
    job = json.load(sys.stdin)
    engine = (peer if "model" in job else speakscore)(job)
    if job["warm_up"]:
        engine(job["warm_up"])
    started = time.perf_counter()
    transcripts = engine(job["timed"])
    elapsed_s = time.perf_counter() - started
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )
    json.dump({"elapsed_s": elapsed_s, "peak_mb": peak_mb, "transcripts": transcripts}, sys.stdout)


if __name__ == "__main__":
    main()
