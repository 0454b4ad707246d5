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
    ours: str
    compared: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None

    @classmethod
    def of_speeds(cls, case: str, ours: str, compared: str, ratio: float, target: float | None) -> "Row":
        if target is None:
            return cls(case, ours, compared, f"{ratio:.2f}")
        return cls(case, ours, compared, f"{ratio:.2f}", f"{target:g}", ratio >= target)

    def __str__(self) -> str:
        verdict = "" if self.met is None else ", met" if self.met else ", **missed**"
        return f"| {' | '.join((self.case, self.ours, self.compared, self.ratio, self.target + verdict))} |"


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return named[1] if named else platform.machine()


def heading(peer_defaults: bool) -> str:
    settings = "with its default settings" if peer_defaults else "at its fastest"
    return (
        f"{core_count()} cores of {_processor()}; faster-whisper {version('faster-whisper')} on "
        f"{CHECKPOINT}, {settings}.\n\n"
        "| Case | speakscore | Compared with | Times as fast | Target |\n" + "|---" * 5 + "|"
    )
