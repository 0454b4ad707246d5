"""How often the integrity checks flag copies, scripts, second voices and honest answers, and what they cost.

python -m benchmarks.integrity [PART ...] [--postgres] [--largest 200000] [--held-out]

With `--held-out`, `voices` runs on the training speakers that its thresholds were chosen on.

Copies lose up to 15% at each end and change in volume. A second voice says 6 to 15 s beside 12 to 25 s, on
the same simulated channel. Each speaker of the corpora has their own microphone while two who cheat share
one, so one row filters the second voice to the first's long-term spectrum. The stores for the costs have
random keys; real ones collide more often.
"""

from enum import StrEnum
from typing import Annotated

import typer

from benchmarks.integrity_parts import copies, cost, scripts, voices


class Part(StrEnum):
    COPIES = "copies"
    SCRIPTS = "scripts"
    VOICES = "voices"
    COST = "cost"
    SCALE = "scale"


def main(
    parts: Annotated[list[Part] | None, typer.Argument()] = None,
    postgres: Annotated[bool, typer.Option("--postgres")] = False,
    largest: int = 200_000,
    held_out: Annotated[bool, typer.Option("--held-out")] = False,
) -> None:
    reports = {
        Part.COPIES: copies.report,
        Part.SCRIPTS: scripts.report,
        Part.VOICES: lambda: voices.report(held_out),
        Part.COST: lambda: cost.report_share(postgres),
        Part.SCALE: lambda: cost.report_scale(postgres, largest),
    }
    for part in parts or Part:
        print(f"\n## {part}\n", flush=True)
        reports[part]()


if __name__ == "__main__":
    typer.run(main)
