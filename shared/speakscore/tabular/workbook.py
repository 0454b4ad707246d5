"""The cells of an xlsx workbook, as a spreadsheet shows them."""

import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries

Lines = list[tuple[int, list[str]]]  # those that are not empty, each with its number


def visible_sheets(data: bytes) -> dict[str, Lines]:
    book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs record too few rows
    shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return {sheet.title: _lines(sheet.iter_rows(), _merged(sheet)) for sheet in shown}


def _merged(sheet: Any) -> dict[tuple[int, int], int]:
    """Map each merged range's first line and column to its last line. Read-only mode omits merged ranges."""
    with sheet._get_source() as source:
        ranges = re.findall(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', source.read())
    return {
        (top, left - 1): bottom for left, top, _, bottom in (range_boundaries(r.decode()) for r in ranges)
    }


def _lines(rows: Iterable[Sequence[Any]], merged: dict[tuple[int, int], int]) -> Lines:
    """Return the non-empty rows. A cell merged over several rows, as a speaker's often is, fills each."""
    lines = [(line, [_shown(cell) for cell in row]) for line, row in enumerate(rows, 1)]
    lines = [(line, cells) for line, cells in lines if any(cells)]
    width = max((len(cells) for _, cells in lines), default=0)
    above = [(0, "")] * width
    for line, cells in lines:
        cells += [""] * (width - len(cells))
        for column, cell in enumerate(cells if merged else ()):
            if line > above[column][0]:
                above[column] = merged.get((line, column), line), cell
            cells[column] = above[column][1]
    return lines


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool) and float(value).is_integer():
        # A spreadsheet keeps the id 0007 as the number 7 with the format 0000.
        digits = len(cell.number_format) if re.fullmatch("0+", cell.number_format or "") else 0
        return str(int(value)).zfill(digits)
    return "" if value is None else str(value).strip()
