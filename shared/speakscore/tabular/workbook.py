"""The cells of an xlsx workbook, as a spreadsheet shows them."""

import io
import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import compress, count, repeat
from operator import is_not
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils import range_boundaries

MAX_EMPTY_CELLS = 5_000_000  # they take time and memory, but no room in the file

Lines = list[tuple[int, list[str]]]  # those that are not empty, each with its number


class TooSparseError(Exception):
    """The workbook has more than MAX_EMPTY_CELLS among its values."""


def visible_sheets(data: bytes) -> dict[str, Lines]:
    """Return each sheet's lines by its title, without the columns that are empty throughout."""
    book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    archive = ZipFile(io.BytesIO(data))
    paths = _sheet_paths(archive)
    sheets, empty_count = {}, 0
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()  # some programs record too few rows
        rows: dict[int, dict[int, str]] = {}
        columns: set[int] = set()
        earlier_count, value_count = empty_count, 0
        for line, row in enumerate(sheet.iter_rows(), 1):
            if values := dict(_values(row)):
                rows[line] = values
                columns.update(values)
                value_count += len(values)
            empty_rows = line - len(rows)  # each counts as one cell
            empty_count = earlier_count + empty_rows + len(rows) * len(columns) - value_count
            if empty_count > MAX_EMPTY_CELLS:
                raise TooSparseError
        sheets[sheet.title] = _lines(rows, sorted(columns), _merged(archive.read(paths[sheet.title])))
    return sheets


def _values(row: Sequence[Any]) -> Iterator[tuple[int, str]]:
    """Yield the column and text of each cell that shows something."""
    # openpyxl pads a row up to its last styled cell, which may be the 16,384th: too many for a Python loop.
    for column in compress(count(), map(is_not, row, repeat(EMPTY_CELL))):
        if text := _shown(row[column]):
            yield column, text


def _sheet_paths(archive: ZipFile) -> dict[str, str]:
    """Return the path of each sheet's XML in the archive, by the sheet's title."""
    types = ElementTree.fromstring(archive.read("[Content_Types].xml"))
    main = (part.get("PartName") for part in types if part.get("ContentType", "").endswith(".main+xml"))
    book_path = next(filter(None, main), "/xl/workbook.xml").lstrip("/")
    folder, name = posixpath.split(book_path)
    relations = ElementTree.fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")))
    targets = {
        relation.attrib["Id"]: posixpath.normpath(posixpath.join(folder, relation.attrib["Target"])).lstrip(
            "/"
        )
        for relation in relations
    }
    return {
        sheet.attrib["name"]: targets[value]
        for sheet in ElementTree.fromstring(archive.read(book_path)).iterfind("{*}sheets/{*}sheet")
        for key, value in sheet.attrib.items()
        if key.endswith("}id") and value
    }


def _merged(sheet_xml: bytes) -> dict[tuple[int, int], int]:
    """Return the last line of each merged range, by its first line and column. Read-only mode omits them."""
    ranges = re.findall(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', sheet_xml)
    return {
        (top, left - 1): bottom for left, top, _, bottom in (range_boundaries(r.decode()) for r in ranges)
    }


def _lines(rows: dict[int, dict[int, str]], columns: list[int], merged: dict[tuple[int, int], int]) -> Lines:
    """A cell that is merged over several rows, as a speaker's often is, stands in each."""
    above = dict.fromkeys(columns, (0, ""))  # the last line that a value covers, and the value
    lines = []
    for line in list(rows):
        values = rows.pop(line)
        for column in columns:
            if line > above[column][0]:
                above[column] = merged.get((line, column), line), values.get(column, "")
        lines.append((line, [text for _, text in above.values()]))
    return lines


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool) and float(value).is_integer():
        # A spreadsheet keeps the id 0007 as the number 7 with the format 0000.
        digits = len(cell.number_format) if re.fullmatch("0+", cell.number_format or "") else 0
        return str(int(value)).zfill(digits)
    return "" if value is None else str(value).strip()
