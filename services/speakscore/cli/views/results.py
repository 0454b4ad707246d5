"""Results as a table for a person to read."""

from collections.abc import Iterable

from rich.console import Console
from rich.progress import track
from rich.table import Table
from rich.text import Text

from speakscore.result import Result


def _details(result: Result) -> Iterable[tuple[str, str]]:
    if result.transcript and result.transcript.text:
        yield "Heard", result.transcript.text
    if reading := result.reading:
        miscues = [f"{word.text} ({word.miscue})" for word in reading.words if word.miscue]
        miscues += [f"{insertion.text} (inserted)" for insertion in reading.insertions]
        yield "Read", ", ".join([f"{reading.completeness:.0%} of the text", *miscues])
    if explanation := result.explanation:
        yield "Raised by", "; ".join(explanation.raised)
        yield "Lowered by", "; ".join(explanation.lowered)
        yield "Weakest words", ", ".join(explanation.weakest_words)
    for flag in result.flags:
        yield "Needs review", flag.detail


def show_results(results: Iterable[Result], count: int) -> None:
    progress = Console(stderr=True)
    quiet = count < 2 or not progress.is_terminal
    rows = list(track(results, "Scoring", count, console=progress, transient=True, disable=quiet))
    traits = list(dict.fromkeys(trait for result in rows for trait in result.scores or ()))
    table = Table(box=None, pad_edge=False)
    for heading in ("answer", *traits, "note"):
        table.add_column(Text(heading), overflow="fold")
    for result in rows:
        scores = result.scores or {}
        shown = [f"{s.value:.1f} ({s.low:.1f}-{s.high:.1f})" if (s := scores.get(t)) else "" for t in traits]
        note = result.reason.detail if result.reason else ", ".join(flag.code for flag in result.flags)
        table.add_row(*map(Text, (result.id, *shown, note)))
    console = Console()
    if not console.is_terminal:
        console.width = 160
    console.print(table)
    if len(rows) == 1:
        for label, value in _details(rows[0]):
            if value:
                console.print(Text.assemble((f"{label}: ", "bold"), value))
