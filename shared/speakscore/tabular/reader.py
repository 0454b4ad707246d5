"""The one reader of tables: CSV, TSV and xlsx, as people save them."""

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from speakscore.errors import SpeakscoreError
from speakscore.tabular.lists import LIST_SEPARATORS, split_list

MAX_BYTES = 200_000_000  # of a workbook, once unzipped
HEADER_WITHIN_ROWS = 30
_SEPARATORS = ",;\t"
_NO_NUMBER = {"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}


class TableError(SpeakscoreError):
    pass


class RowError(TableError):
    """One row cannot be used. The others can."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"Line {line}: {cause}")
        self.line = line
        self.cause = cause


def one_line(written: str) -> str:
    return unicodedata.normalize("NFC", " ".join(written.replace("\0", "").split()))


def column_name(written: str) -> str:
    """Normalise a heading, so that `Item ID`, `item-id` and `item_id` name the same column."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", written).casefold()).strip("_")


@dataclass(frozen=True)
class Row:
    line: int  # as an editor or a spreadsheet shows it
    cells: dict[str, str]  # as written, less the space around them
    decimal_comma: bool = False  # a comma cannot be a thousands separator

    def text(self, column: str) -> str | None:
        """Return a cell's text on one line, or None if the cell is empty or the column is missing."""
        return one_line(self.cells.get(column, "")) or None

    def items(self, column: str, separators: str = LIST_SEPARATORS) -> tuple[str, ...]:
        parts = split_list(self.cells.get(column, ""), separators)
        return tuple(filter(None, map(one_line, parts)))

    def number(self, column: str) -> float | None:
        """Return a cell's number, or None for an empty cell, `NA` and the like."""
        written = unicodedata.normalize("NFKC", self.text(column) or "").replace("−", "-")
        if written.casefold() in _NO_NUMBER:
            return None
        if not self.decimal_comma and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", written):
            readings = f"{written.replace(',', '.')} or {written.replace(',', '')}"
            raise RowError(self.line, f"{column} is {written!r}, which could mean {readings}. Write one.")
        try:
            value = float(written.replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value) or "_" in written:
            raise RowError(self.line, f"{column} is {written!r}, which is not a number.")
        return value


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    problems: tuple[RowError, ...] = ()  # rows that could not be split into the columns


class _Record(NamedTuple):
    line: int
    cells: list[str]
    problem: str | None = None


def read_table(path: Path, required: Sequence[str]) -> Table:
    """Read a table. Its header is the row that names the `required` columns, so a title may precede it."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise TableError(f"Cannot read {path}: {error.strerror}.") from error
    return parse_table(data, required, name=str(path))


def parse_table(data: bytes, required: Sequence[str], name: str = "The table") -> Table:
    if len(data) > MAX_BYTES:
        raise TableError(f"{name} is larger than {MAX_BYTES // 10**6} MB. Split it.")
    is_workbook = data.startswith(b"PK\3\4")
    parsings = _sheets(data, name) if is_workbook else _split_by_each_separator(data, name)
    tops = {key: list(islice(records, HEADER_WITHIN_ROWS)) for key, records in parsings.items()}
    candidates = [(key, record) for key, top in tops.items() for record in top]
    if not candidates:
        raise TableError(f"{name} is empty.")

    def header_score(candidate: tuple[str, _Record]) -> tuple[int, int]:
        names = set(map(column_name, candidate[1].cells)) - {""}
        return len(names.intersection(required)), len(names)

    key, header = max(candidates, key=header_score)
    names = [column_name(cell) for cell in header.cells]
    columns = tuple(filter(None, names))
    if missing := [column for column in required if column not in columns]:
        raise TableError(
            f"{name} has no column {' and no column '.join(map(repr, missing))}. "
            f"Line {header.line} holds: {', '.join(filter(None, header.cells))[:300]}"
        )
    if repeated := [column for column, count in Counter(columns).items() if count > 1]:
        raise TableError(f"{name} has two columns named {repeated[0]!r}, on line {header.line}. Rename one.")
    matching_sheets = [
        sheet for sheet, top in tops.items() if is_workbook and _has_table(top, required, columns)
    ]
    if len(matching_sheets) > 1:
        raise TableError(
            f"{name} has such a table on {' and on '.join(matching_sheets)}. Join them, or hide all but one."
        )
    body = [record for record in (*tops[key], *parsings[key]) if record.line > header.line]
    if not body:
        raise TableError(f"{name} has no rows below its header.")
    return Table(columns, *_rows(names, body, decimal_comma=key == ";"))


def _has_table(top: list[_Record], required: Sequence[str], columns: Sequence[str]) -> bool:
    """Tell whether a sheet has rows under a header with the required columns and most of the others."""
    headers = (set(map(column_name, record.cells)) for record in top[:-1])
    return any(
        header.issuperset(required) and 2 * len(header.intersection(columns)) > len(columns)
        for header in headers
    )


def _rows(
    names: list[str], body: list[_Record], decimal_comma: bool
) -> tuple[tuple[Row, ...], tuple[RowError, ...]]:
    # Some programs end every row but the header with a separator.
    width = max(len(names), min((len(record.cells) for record in body if not record.problem), default=0))
    rows, problems = [], []
    for line, cells, problem in body:
        if len(cells) > width or any(cells[len(names) :]):
            problem = (
                f"it has {len(cells)} cells and the header has {len(names)}. "
                "Put quotes around a value that holds the separator."
            )
        if problem:
            problems.append(RowError(line, problem))
        else:
            named = {name: cell for name, cell in zip(names, cells, strict=False) if name}
            rows.append(Row(line, named, decimal_comma))
    return tuple(rows), tuple(problems)


def _split_by_each_separator(data: bytes, name: str) -> dict[str, Iterator[_Record]]:
    try:
        lines = io.StringIO(data.decode("utf-8-sig"), newline="").readlines()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise TableError(f"{name} is not UTF-8 text (line {line}). Save it as CSV UTF-8 or xlsx.") from error
    return {separator: _split(lines, separator) for separator in _SEPARATORS}


def _split(lines: list[str], separator: str) -> Iterator[_Record]:
    done = 0
    while done < len(lines):
        start = done
        rest = (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                if any(stripped := [cell.strip() for cell in cells]):
                    yield _Record(done + 1, stripped)
                done = start + reader.line_num
        except csv.Error:
            # Going on from the next line keeps an open quote from swallowing the rows below it.
            done += 1
            yield _Record(done, [], 'a value opens with " but does not end with one. Double the " inside it.')


def _sheets(data: bytes, name: str) -> dict[str, Iterator[_Record]]:
    from speakscore.tabular.workbook import MAX_EMPTY_CELLS, TooSparseError, visible_sheets

    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist()) > MAX_BYTES:
            raise TableError(f"{name} unzips to more than {MAX_BYTES // 10**6} MB. Save it as CSV UTF-8.")
        sheets = visible_sheets(data)
    except TooSparseError as error:
        raise TableError(
            f"{name} has more than {MAX_EMPTY_CELLS:,} empty cells among its values. "
            "Delete the rows and columns that are not in use, or save it as CSV UTF-8."
        ) from error
    except (BadZipFile, KeyError, OSError, SyntaxError, ValueError) as error:
        raise TableError(f"{name} is not an xlsx workbook, or is damaged: {error}") from error
    return {f"sheet {title!r}": (_Record(*line) for line in lines) for title, lines in sheets.items()}
