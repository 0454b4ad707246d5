"""Rated answers from a table, and the work of measuring or scoring them all."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from speakscore.asr import stage as asr
from speakscore.audio_table import AudioRow, AudioTable
from speakscore.bundle import Bundle
from speakscore.cli.extraction import FileShelf, Heard, Shelf, UnreadableError, cached_extract
from speakscore.cli.lanes import in_order
from speakscore.errors import SpeakscoreError
from speakscore.recipes import recipe_for
from speakscore.records import Features, Recipe
from speakscore.scoring.evaluation.findings import ScoredAnswer
from speakscore.scoring.screening import screen
from speakscore.scoring.stage import assess, result_measures
from speakscore.scoring.table_inputs import Layout, answer_inputs
from speakscore.scoring.training.examples import Example, RatedAnswer
from speakscore.scoring.training.ratings import RatingError, Ratings, Scales, find_columns, row_ratings
from speakscore.speech_settings import SpeechSettings
from speakscore.tables import Row, RowError, column_name

Step = TypeVar("Step")

_MAX_LISTED = 20


def with_progress(label: str) -> Callable[[Iterable[Step], int], Iterable[Step]]:
    def shown(steps: Iterable[Step], total: int) -> Iterator[Step]:
        console = Console(stderr=True)
        if console.is_terminal:
            yield from track(steps, label, total, console=console)
            return
        for done, step in enumerate(steps, 1):  # a log cannot redraw a bar
            if done * 10 // total > (done - 1) * 10 // total and (total >= 100 or done == total):
                print(f"{label}: {done} of {total}", file=sys.stderr, flush=True)
            yield step

    return shown


@dataclass
class RatedSet:
    shelf: Shelf
    answers: list[RatedAnswer] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)

    def leave_out(self, reason: str, message: str | None = None) -> None:
        self.left_out[reason] += 1
        if message:
            print(message, file=sys.stderr)

    def _extracted(self, recipe: Recipe, lanes: int) -> Iterator[tuple[RatedAnswer, Heard, Features]]:
        loading = Lock()

        def warm(recogniser: str) -> None:
            with loading:  # once, and only if some answer is not in the cache
                asr.warm(recogniser)

        def work(answer: RatedAnswer) -> tuple[Heard, Features] | UnreadableError:
            try:
                return cached_extract(self.shelf, answer.source, answer.task, recipe, warm)
            except UnreadableError as error:
                return error

        done = with_progress("Measuring")(in_order(work, self.answers, lanes), len(self.answers))
        for outcome, answer in zip(done, self.answers, strict=True):
            if isinstance(outcome, UnreadableError):
                self.leave_out("unreadable", f"{answer.place}: {outcome}")
            else:
                yield answer, *outcome

    def examples(self, recipe: Recipe, lanes: int) -> tuple[list[Example], Layout]:
        """Without the answers that the service would refuse to score."""
        examples: list[Example] = []
        layout: Layout = {}
        for answer, heard, features in self._extracted(recipe, lanes):
            recognition = heard.recognition
            if reason := screen(recognition, features, answer.task):
                self.leave_out(f"unscorable ({reason.code})", f"{answer.place}: {reason.detail}")
                continue
            layout = layout or {name: table.names for name, table in features.families.items()}
            inputs = answer_inputs(features, recognition, layout, recipe.unit)
            measures = result_measures(recognition, features)
            examples.append(Example(answer, heard.recording, inputs, measures, recognition.signal.duration_s))
        self.require(examples)
        return examples, layout

    def scored(self, bundle: Bundle, lanes: int) -> list[ScoredAnswer]:
        scored = []
        for answer, heard, features in self._extracted(recipe_for(bundle, bundle.manifest.language), lanes):
            result = assess(heard.recognition, features, answer.task, bundle)
            if result.reason:
                self.leave_out(
                    f"unscorable ({result.reason.code})", f"{answer.place}: {result.reason.detail}"
                )
            else:
                scored.append(ScoredAnswer(answer, heard.recording, result.scores or {}, result.measures))
        self.require(scored)
        return scored

    def require(self, remaining: Sequence[object]) -> None:
        if not remaining:
            reasons = ", ".join(f"{count} {reason}" for reason, count in self.left_out.items())
            raise SpeakscoreError(f"There is no rated answer to use. Left out: {reasons or 'none'}.")

    def language(self) -> str:
        self.require(self.answers)
        languages = sorted({answer.task.language for answer in self.answers})
        if len(languages) > 1:
            raise SpeakscoreError(
                f"A model has one language, and the table has {' and '.join(languages)}. Split it."
            )
        return languages[0]


def refuse_off_scale(errors: Sequence[str]) -> None:
    """Leaving such rows out would silently cut off one end of a scale that was declared wrongly."""
    if errors:
        more = [f"and {len(errors) - _MAX_LISTED} more."] if len(errors) > _MAX_LISTED else []
        lines = [
            "Some ratings are off their scale. Correct them, or the scale.",
            *errors[:_MAX_LISTED],
            *more,
        ]
        raise RatingError("\n".join(lines))


@dataclass(frozen=True)
class Grouping:
    """`gender` groups by a column's values, and `age:18` by whether its numbers are below 18."""

    column: str
    cut: float | None

    @classmethod
    def parse(cls, written: str, columns: Sequence[str]) -> "Grouping":
        name, _, cut = written.partition(":")
        if column_name(name) not in columns:
            raise SpeakscoreError(
                f"There is no column {name!r} to group by. The table has: {', '.join(columns)}."
            )
        try:
            return cls(column_name(name), float(cut) if cut else None)
        except ValueError:
            raise SpeakscoreError(f"Group by COLUMN or COLUMN:NUMBER, unlike {written!r}.") from None

    def group(self, row: Row) -> str | None:
        if self.cut is None:
            value = row.text(self.column)
            return value and f"{self.column} {value}"
        number = row.number(self.column)
        if number is None:
            return None
        return f"{self.column} under {self.cut:g}" if number < self.cut else f"{self.column} {self.cut:g} up"


def from_table(
    table: AudioTable, scales: Scales, group_by: Sequence[str] = (), cache: Path | None = None
) -> RatedSet:
    columns = find_columns(scales, table.columns)
    groupings = [Grouping.parse(written, table.columns) for written in group_by]
    rated, off_scale = RatedSet(FileShelf(cache or SpeechSettings().model_dir / "extractions")), []

    def answer(row: AudioRow, ratings: dict[str, Ratings]) -> RatedAnswer:
        groups = tuple(filter(None, [row.group, *(grouping.group(row.row) for grouping in groupings)]))
        return RatedAnswer(f"Line {row.row.line}", str(row.audio), row.task, row.speaker, groups, ratings)

    for problem in table.problems:
        rated.leave_out("in bad rows", str(problem))
    for row in table.rows:
        try:
            ratings = row_ratings(row.row, columns, scales)
            if isinstance(ratings, str):
                rated.leave_out(ratings)
            else:
                rated.answers.append(answer(row, ratings))
        except RowError as error:
            rated.leave_out("in bad rows", str(error))
        except RatingError as error:
            off_scale.append(f"Line {row.row.line}: {error}")
    refuse_off_scale(off_scale)
    return rated
