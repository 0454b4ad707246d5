"""Results as a table for a person to read."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.progress import track
from rich.table import Column, Table
from rich.text import Text

from speakscore.cli.views.sounds import sound_details
from speakscore.models.bundle import UNCALIBRATED
from speakscore.result import GrammarNote, Result, Score, Transcript

_TRAITS_WITH_INTERVALS = 5  # more would not fit side by side


def _quoted(note: GrammarNote, transcript: Transcript) -> str:
    """The words in brackets, between those around them, and the kind of error."""
    texts, start, end = [word.text for word in transcript.words], note.first_word, note.last_word + 1
    quoted = [*texts[max(0, start - 2) : start], f"[{' '.join(texts[start:end])}]", *texts[end : end + 1]]
    return f"{' '.join(quoted)} ({note.kind})"


def _details(result: Result) -> Iterable[tuple[str, str]]:
    if result.transcript and result.transcript.text:
        yield "Heard", result.transcript.text
    if reading := result.reading:
        miscues = [f"{word.text} ({word.miscue})" for word in reading.words if word.miscue]
        miscues += [f"{insertion.text} (inserted)" for insertion in reading.insertions]
        yield "Read", ", ".join([f"{reading.completeness:.0%} of the text", *miscues])
    if cefr := result.cefr:
        yield "CEFR level", f"{cefr.level} ({cefr.low} to {cefr.high}), indicative"
    if result.feedback and result.transcript:
        yield "Grammar", "; ".join(_quoted(note, result.transcript) for note in result.feedback.grammar)
    if explanation := result.explanation:
        yield "Raised by", "; ".join(explanation.raised)
        yield "Lowered by", "; ".join(explanation.lowered)
        yield "Weakest words", ", ".join(explanation.weakest_words)
    yield from sound_details(result)
    for flag in result.flags:
        yield "Needs review", flag.detail


def _cell(score: Score | None, with_interval: bool = True) -> str:
    if score is None:
        return ""
    return f"{score.value:.1f}" + f" ({score.low:.1f}-{score.high:.1f})" * with_interval


def _table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> Table:
    table = Table(*(Column(Text(heading), overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def _row_for_each_answer(results: Sequence[Result], traits: Sequence[str]) -> Table:
    def cells(result: Result) -> list[str]:
        scores = [_cell((result.scores or {}).get(t), len(traits) <= _TRAITS_WITH_INTERVALS) for t in traits]
        note = result.reason.detail if result.reason else ", ".join(flag.code for flag in result.flags)
        return [result.id, *scores, note]

    return _table(["answer", *traits, "note"], map(cells, results))


def _row_for_each_trait(result: Result) -> Table:
    explanations = result.explanation.traits if result.explanation else {}
    rows = (
        [
            trait,
            _cell(score),
            "; ".join(f"{f.points:+.1f} {f.label}" for f in explanations[trait].factors[:2]),
        ]
        for trait, score in (result.scores or {}).items()
    )
    return _table(["trait", "score", "moved most by"], rows)


def show_results(results: Iterable[Result], count: int) -> None:
    progress = Console(stderr=True)
    quiet = count < 2 or not progress.is_terminal
    rows = list(track(results, "Scoring", count, console=progress, transient=True, disable=quiet))
    traits = list(dict.fromkeys(trait for result in rows for trait in result.scores or ()))
    table = _row_for_each_trait(rows[0]) if len(rows) == 1 and traits else _row_for_each_answer(rows, traits)
    console = Console()
    if not console.is_terminal:
        console.width = 160
    console.print(table)
    if any(result.model and result.model.rates == UNCALIBRATED for result in rows):
        console.print("These scores are uncalibrated: they come from set rules, and not from raters.")
    if len(rows) == 1:
        for label, value in _details(rows[0]):
            if value:
                console.print(Text.assemble((f"{label}: ", "bold"), value))
