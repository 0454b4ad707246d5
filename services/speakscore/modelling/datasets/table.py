"""Rated answers from a table."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from speakscore.errors import SpeakscoreError
from speakscore.modelling.datasets.examples import RatedAnswer
from speakscore.modelling.datasets.rated_set import RatedSet
from speakscore.modelling.datasets.ratings import (
    RatingError,
    Ratings,
    RawRatings,
    Scales,
    combine,
    find_columns,
    pooled,
    refuse_off_scale,
    row_ratings,
)
from speakscore.modelling.extraction import FileCache
from speakscore.settings.speech import SpeechSettings
from speakscore.tabular.manifest import AudioRow, AudioTable
from speakscore.tabular.reader import Row, RowError, column_name


@dataclass(frozen=True)
class Grouping:
    """A way to group answers: `gender` by a column's values, `age:18` by whether they are below 18."""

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


def _check_one_answer(rows: Sequence[AudioRow]) -> None:
    first, raters = rows[0], {rows[0].row.text("rater")}
    for row in rows[1:]:
        if (row.task, row.speaker, row.group) != (first.task, first.speaker, first.group):
            raise RowError(
                row.row.line, f"line {first.row.line} has this recording with another task, speaker or group."
            )
        if (rater := row.row.text("rater")) in raters:
            raise RowError(
                row.row.line, f"an earlier line has this recording with the same rater, {rater!r}."
            )
        raters.add(rater)


def from_table(
    table: AudioTable, scales: Scales, group_by: Sequence[str] = (), cache: Path | None = None
) -> RatedSet:
    columns = find_columns(scales, table.columns)
    groupings = [Grouping.parse(written, table.columns) for written in group_by]
    rated, off_scale = RatedSet(FileCache(cache or SpeechSettings().model_dir / "extractions")), []
    spellings: dict[str, str] = {}  # `Child` and `child` are one group

    def answer(row: AudioRow, ratings: dict[str, Ratings]) -> RatedAnswer:
        named = filter(None, [row.group, *(grouping.group(row.row) for grouping in groupings)])
        groups = tuple(spellings.setdefault(group.casefold(), group) for group in named)
        return RatedAnswer(f"Line {row.row.line}", str(row.audio), row.task, row.speaker, groups, ratings)

    for problem in table.problems:
        rated.leave_out("in bad rows", str(problem))
    rows_of: dict[object, list[tuple[AudioRow, RawRatings]]] = defaultdict(list)
    for row in table.rows:
        try:
            raw = row_ratings(row.row, columns, scales)
            rows_of[row.audio if "rater" in table.columns else row.row.line].append((row, raw))
        except RowError as error:
            rated.leave_out("in bad rows", str(error))
        except RatingError as error:
            off_scale.append(f"Line {row.row.line}: {error}")
    refuse_off_scale(off_scale)
    for rows in rows_of.values():
        ratings = combine(pooled([raw for _, raw in rows]))
        try:
            if isinstance(ratings, str):
                rated.leave_out(ratings)
            else:
                _check_one_answer([row for row, _ in rows])
                rated.answers.append(answer(rows[0][0], ratings))
        except RowError as error:
            rated.leave_out("in bad rows", str(error))
    return rated
