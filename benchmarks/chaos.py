"""Score answers with real models while the service's parts are killed, and check that nothing is lost.

    python -m benchmarks.chaos [--answers 1000] [--rounds 2] [--seed N] [--embedded]

Everything runs on loopback, in a temporary folder. One fault follows another's recovery, and each
strikes in the middle of a streamed answer.
"""

import random
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import typer

from tests.support.chaos import RECOVERY_LIMIT_S, clustered, embedded, run
from tests.support.service import SPEAKSCORE


def main(
    answers: int = 1000,
    rounds: int = 2,
    seed: int | None = None,
    on_embedded: bool = typer.Option(False, "--embedded", help="Kill all of `speakscore serve` instead."),
) -> None:
    seed = random.randrange(10**6) if seed is None else seed
    folder = Path(tempfile.mkdtemp(prefix="speakscore-chaos-"))
    print(f"Seed {seed}. Logs are in {folder} until the run has passed.", flush=True)
    subprocess.run([*SPEAKSCORE, "prepare"], check=True)
    with (embedded if on_embedded else clustered)(folder) as target:
        report = run(target, answers, rounds, seed, partial(print, flush=True))
    slow = [
        f"Recovery from killing {name} took {s:.0f} s."
        for name, s in report.recoveries_s
        if s > RECOVERY_LIMIT_S
    ]
    print(
        f"{report.answers} answers, {report.callbacks} callbacks, {len(report.recoveries_s)} faults; "
        f"the slowest recovery took {max(s for _, s in report.recoveries_s):.1f} s."
    )
    if problems := report.problems + slow:
        sys.exit("\n".join(["FAILED", *problems]))
    shutil.rmtree(folder)
    print("Passed: each answer has exactly one result, and at least one callback that carries it.")


if __name__ == "__main__":
    typer.run(main)
