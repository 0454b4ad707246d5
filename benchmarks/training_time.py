"""Time and memory of retraining and evaluating on cached answers: python -m benchmarks.training_time

The answers are constructed: random features, as many and as wide as every family of the default
recogniser gives, put straight into the cache. The commands themselves run as a user would run them.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from speakscore.features.families import FAMILIES
from speakscore.modelling.extraction import FileCache
from speakscore.models.measures import MEASURES
from speakscore.records import Features, FeatureTable, Recipe
from tests.support.rated import shelve
from tests.support.service import SPEAKSCORE
from tests.support.stored import wav

TRAITS = ("fluency", "accuracy", "content", "richness")
ENCODER = tuple(f"encoder_{number}" for number in range(6 * 2 * 512))  # whisper-base's layers, mean and SD


def write_table(folder: Path, count: int) -> None:
    random, extractions = np.random.default_rng(0), FileCache(folder / "cache")
    names = {name: family.names or ENCODER for name, family in FAMILIES.items()}
    lines = [",".join(["audio", "speaker", "group", *TRAITS])]
    for number, ability in enumerate(random.normal(size=count)):
        (audio := folder / f"{number}.wav").write_bytes(wav(number, seconds=0.01))
        tables = {
            name: FeatureTable(columns, np.float32(random.normal(5 + 0.2 * ability, 1, (1, len(columns)))))
            for name, columns in names.items()
        }
        readable = (table for table in tables.values() if table.names[0] in MEASURES)
        measures = {
            n: v for table in readable for n, v in zip(table.names, table.values[0].tolist(), strict=True)
        }
        shelve(extractions, str(audio), Features(measures, tables), Recipe())
        ratings = np.clip(np.rint(2 + ability + random.normal(0, 0.5, len(TRAITS))), 0, 4)
        lines.append(",".join(map(str, [audio.name, number // 10, number // 10 % 4, *ratings])))
    (folder / "ratings.csv").write_text("\n".join(lines))


def timed(arguments: list[str], folder: Path) -> str:
    start = time.perf_counter()
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            [*SPEAKSCORE, *arguments, "--cache", "cache"], cwd=folder, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit((folder / "log").read_text())
    cpu_s = usage.ru_utime + usage.ru_stime
    return f"{time.perf_counter() - start:.0f} s | {cpu_s:.0f} s | {usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, nargs="+", default=[2500, 25_000])
    print("| Command | Answers | Time | CPU time | Peak memory |\n| --- | --- | --- | --- | --- |")
    for count in parser.parse_args().answers:
        with TemporaryDirectory() as name:
            write_table(folder := Path(name), count)
            train = ["train", "ratings.csv", "--out", "own", *(f"--trait={trait}:0:4" for trait in TRAITS)]
            for arguments in (train, ["evaluate", "ratings.csv", "--model", "own"]):
                print(f"| `{arguments[0]}` | {count:,} | {timed(arguments, folder)} |", flush=True)


if __name__ == "__main__":
    main()
