"""Drift in a table of recordings or of exported results."""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from speakscore.errors import SpeakscoreError
from speakscore.models.bundle import Bundle, find_bundle
from speakscore.monitor.drift import bundled_reference, compare
from speakscore.monitoring.findings import DriftReport
from speakscore.monitoring.observations import observe
from speakscore.monitoring.reference import Observation, Reference, shortage
from speakscore.responses.export import MACHINE_PREFIX, MEASURE_PREFIX, score_column
from speakscore.tabular.reader import Row, RowError, Table, column_name, read_table


@dataclass(frozen=True)
class Tables:
    model: str | None
    language: str
    ignore_text: bool
    workers: int

    def drift(self, table: Path, baseline: Path | None) -> DriftReport:
        bundle = find_bundle(self.model, self.language)
        if bundle is None:
            raise SpeakscoreError(f"No model is shipped for {self.language!r}. Give one with --model.")
        if baseline is None:
            return compare(bundled_reference(bundle), self._observations(table, bundle))
        baseline_answers = self._observations(baseline, bundle)
        if reason := shortage(baseline_answers):
            raise SpeakscoreError(f"{baseline} is too small for a baseline. {reason}")
        return compare(Reference.of(baseline_answers), self._observations(table, bundle))

    def _observations(self, path: Path, bundle: Bundle) -> list[Observation]:
        table, problems = read_table(path, required=[]), list[str]()
        if any(column.startswith(MEASURE_PREFIX) for column in table.columns):
            observations = list(_exported(table, bundle, problems))
        else:
            observations = list(self._recorded(path, problems))
        for problem in problems:
            print(f"Left out of {path}: {problem}", file=sys.stderr)
        return observations

    def _recorded(self, path: Path, problems: list[str]) -> Iterator[Observation]:
        from rich.console import Console
        from rich.progress import track

        from speakscore.runtime.local import answers_in_table, score_answers

        answers, unread = answers_in_table(path, self.language, self.ignore_text)
        in_language = [answer for answer in answers if answer.task.language == self.language]
        problems += unread + [
            f"{a.id} is in another language." for a in answers if a.task.language != self.language
        ]
        results = score_answers(in_language, problems, self.model, self.workers)
        for result, _ in track(
            results, "Scoring", len(in_language), console=Console(stderr=True), transient=True
        ):
            if result.reason:
                print(f"{result.id} is unscorable ({result.reason.code}).", file=sys.stderr)
            yield observe(result.model_dump_json(), result.speaker)


def _exported(table: Table, bundle: Bundle, problems: list[str]) -> Iterator[Observation]:
    measures = {
        name.removeprefix(MEASURE_PREFIX): name for name in table.columns if name.startswith(MEASURE_PREFIX)
    }
    traits = {trait: column_name(score_column(trait)) for trait in bundle.manifest.traits}
    machine_traits = {trait: column_name(MACHINE_PREFIX + trait) for trait in bundle.manifest.traits}
    problems += map(str, table.problems)
    skipped = Counter[str]()
    for row in table.rows:
        if cause := _why_skipped(row, table, bundle.manifest.name):
            skipped[cause] += 1
            continue
        try:
            yield Observation(
                _numbers(row, measures),
                _numbers(row, machine_traits if row.text("settled_by") else traits),
                row.text("speaker"),
                row.number("duration_s") or 0.0,
                has_text="completeness" not in table.columns or row.text("completeness") is not None,
                item=row.text("item_id"),
                refusal=_refusal(row),
            )
        except RowError as error:
            problems.append(str(error))
    problems += [f"{count} of {len(table.rows)} rows, {cause}" for cause, count in skipped.items()]


def _status(row: Row) -> str:
    return column_name(row.text("status") or "")


def _refusal(row: Row) -> str | None:
    """Why the machine gave no score, even if a rater has given one since."""
    if _status(row) == "unscorable":
        return row.text("reason_code") or "unknown"
    return row.text("machine_reason_code")


def _why_skipped(row: Row, table: Table, model: str) -> str | None:
    if "status" in table.columns and _status(row) not in ("scored", "unscorable"):
        return f"with the status {row.text('status') or ''!r}."
    if (scorer := row.text("model")) not in (None, model):
        return f"scored by {scorer!r} and not {model!r}. Give their model with --model."
    return None


def _numbers(row: Row, columns: dict[str, str]) -> dict[str, float]:
    return {name: value for name, column in columns.items() if (value := row.number(column)) is not None}
