"""Writes the speed benchmark's results as a Markdown table."""

import platform
import re
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from speakscore.records import DEFAULT_RECOGNISER
from speakscore.settings.speech import core_count

CHECKPOINT = DEFAULT_RECOGNISER.removeprefix("whisper:")


@dataclass(frozen=True)
class Row:
    case: str
    measure: str
    ours: str
    peer: str = ""
    fastest: str = ""
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = "" if self.met is None else "yes" if self.met else "**no**"
        cells = (self.case, self.measure, self.ours, self.peer, self.fastest, self.target, verdict)
        return f"| {' | '.join(cells)} |"


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return named[1] if named else platform.machine()


def heading() -> str:
    return (
        f"{core_count()} cores of {_processor()}. The peer is faster-whisper {version('faster-whisper')} "
        f"on {CHECKPOINT}: int8, word times on, the language given. At its fastest it is batched and greedy, "
        "with its voice filter and an answer on each core. Joined answers are read sentences played end to "
        "end. Times leave out start-up, except in the rows about it.\n\n"
        "| Case | Measure | speakscore | Peer | Peer at its fastest | Target | Met |\n" + "|---" * 7 + "|"
    )
