"""One benchmark: its sizes, its workloads, and the runs that several rows share."""

import csv
import json
import os
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from benchmarks.speed_parts import workloads
from benchmarks.speed_parts.table import CHECKPOINT
from benchmarks.speed_parts.workloads import Workload
from speakscore.records import DEFAULT_RECOGNISER
from speakscore.settings.speech import core_count

# speakscore on the peer's checkpoint and as it ships, which differ for Japanese, and the peer's two settings.
Engine = Literal["speakscore", "shipped", "fastest", "defaults"]
_OURS = ("speakscore", "shipped")


def _size(default: int, meaning: str) -> Any:
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True)
class Sizes:
    sentences: int = _size(40, "English sentences")
    answers: int = _size(8, "English joined answers")
    served_sentences: int = _size(150, "sentences through HTTP; a run of seconds measures only its ends")
    ja_sentences: int = _size(8, "Japanese sentences")
    answer_s: int = _size(45, "seconds in an answer that is uploaded and streamed")
    long_s: int = _size(300, "seconds in a long answer")
    longest_s: int = _size(600, "seconds in the answer of the `length` row, set beside ones a tenth as long")
    repeats: int = _size(3, "runs behind each median")
    scaling_answers: int = _size(30, "joined answers in the `scaling` row")
    wer_answers: int = _size(60, "joined answers in the `wer` row")
    cer_sentences: int = _size(137, "Japanese sentences in the `cer` row")
    memory_answers: int = _size(2000, "sentences in the `memory` row")


QUICK = Sizes(
    sentences=2,
    answers=1,
    served_sentences=4,
    ja_sentences=1,
    answer_s=12,
    long_s=20,
    longest_s=60,
    repeats=1,
    scaling_answers=2,
    wer_answers=1,
    cer_sentences=1,
    memory_answers=10,
)


@dataclass(frozen=True)
class Run:
    elapsed_s: float
    peak_mb: float
    transcripts: list[str]


def peer_model() -> Path:
    """The very checkpoint that speakscore uses, in faster-whisper's format."""
    folder = workloads.cache_folder() / Path(CHECKPOINT).name
    if not folder.is_dir():
        # In a child, since a process starts with the peak memory of its parent.
        command = [sys.executable, "-m", "benchmarks.speed_parts.peer_model", CHECKPOINT]
        subprocess.run([*command, folder.with_suffix(".part")], check=True)
        folder.with_suffix(".part").rename(folder)
    return folder


def run_child(engine: Engine, language: str, warm_up: list[str], timed: list[str]) -> Run:
    job = {"engine": engine, "language": language, "warm_up": warm_up, "timed": timed, "cores": core_count()}
    if engine not in _OURS:
        job["model"] = str(peer_model())
    env = os.environ | ({"SPEAKSCORE_RECOGNISERS": DEFAULT_RECOGNISER} if engine == "speakscore" else {})
    command = [sys.executable, "-m", "benchmarks.speed_parts.child"]
    return Run(**json.loads(subprocess.check_output(command, input=json.dumps(job), text=True, env=env)))


@dataclass(frozen=True)
class Bench:
    sizes: Sizes
    folder: Path
    peer: Engine = "fastest"
    _runs: dict[tuple[Engine, Workload], Run] = field(default_factory=dict)

    def workload(self, name: str) -> Workload:
        sizes = self.sizes
        return {
            "sentences": lambda: workloads.sentence_workload("en", sizes.sentences),
            "answers": lambda: workloads.joined_workload(sizes.answers),
            "natives": lambda: workloads.native_workload(sizes.answers, 60),
            "served-sentences": lambda: workloads.sentence_workload("en", sizes.served_sentences),
            "scaling": lambda: workloads.joined_workload(sizes.scaling_answers),
            "readings": lambda: replace(self.workload("answers"), read_aloud=True),
            "long-reading": lambda: replace(self.workload("long"), read_aloud=True),
            "long": lambda: workloads.timed_workload("en", 1, sizes.long_s),
            "ja-sentences": lambda: workloads.sentence_workload("ja", sizes.ja_sentences),
            "ja-long": lambda: workloads.timed_workload("ja", 1, sizes.long_s),
            "wer": lambda: workloads.joined_workload(sizes.wer_answers),
            "cer": lambda: workloads.sentence_workload("ja", sizes.cer_sentences, read_aloud=False),
        }[name]()

    def _arguments(self, engine: Engine, workload: Workload, name: str) -> list[str]:
        paths = [str(clip.path) for clip in workload.clips]
        if engine not in _OURS:
            return paths
        if not workload.read_aloud:
            prompt = ["--prompt", workload.prompt] if workload.prompt else []
            return ["--language", workload.language, *prompt, *paths]
        manifest = self.folder / f"{name}.csv"
        with manifest.open("w", encoding="utf-8", newline="") as file:
            rows = [(index, clip.path, clip.text) for index, clip in enumerate(workload.clips)]
            csv.writer(file).writerows([("id", "audio", "text"), *rows])
        return ["--language", workload.language, "--manifest", str(manifest)]

    def fresh_run(self, engine: Engine, workload: Workload) -> Run:
        count = 1 if engine == "defaults" else min(len(workload.clips), core_count())
        warm_up = replace(workload, clips=tuple(workloads.corpus_clips(workload.language)[1 : 1 + count]))
        if (
            workload.prompt and engine in _OURS
        ):  # the language models are loaded for the first answer that is long enough
            warm_up = workloads.timed_workload(workload.language, count, 25)
        arguments = self._arguments(engine, warm_up, "warm"), self._arguments(engine, workload, "timed")
        return run_child(engine, workload.language, *arguments)

    def run(self, engine: Engine, workload: Workload) -> Run:
        if (engine, workload) not in self._runs:
            self._runs[engine, workload] = self.fresh_run(engine, workload)
        return self._runs[engine, workload]

    def peer_run(self, workload: Workload) -> Run:
        """The peer is never given a text, so one run serves the same clips as readings and as answers."""
        return self.run(self.peer, replace(workload, read_aloud=False))
