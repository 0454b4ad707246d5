"""How often the integrity checks flag copies, scripts, second voices and honest answers, and what they cost.

python -m benchmarks.integrity [PART ...] [--postgres] [--largest 200000] [--held-out]

With `--held-out`, `voices` runs on the training speakers that its thresholds were chosen on.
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
