"""Prints the speed, in real time, of an answer's readable measures, without and with the acoustic set."""

import sys
import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from timeit import repeat

from threadpoolctl import threadpool_limits

from speakscore.asr.stage import recognise_samples
from speakscore.audio.decoding import decode
from speakscore.features.stage import measure
from speakscore.models.recipe import recipe_for
from speakscore.records import Task


def main() -> None:
    samples, recipe = decode(Path(sys.argv[1]).read_bytes()), recipe_for(None, "en")
    recognition = recognise_samples(samples, Task(), recipe)
    for families in ((), ("eng", "zcr", "vpr", "f0", "mfc")):

        def work(families: tuple[str, ...] = families) -> None:
            measure(recognition, Task(), replace(recipe, families=families), lambda: samples)

        work()
        with threadpool_limits(1):
            cpu_s = median(repeat(work, timer=time.process_time, number=3, repeat=3)) / 3
        print(recognition.signal.duration_s / cpu_s)


if __name__ == "__main__":
    main()
