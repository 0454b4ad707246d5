"""Adds a table's ratings to the answers that the service holds."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlalchemy import Connection

from speakscore.errors import NotFound, Refusal, Unavailable
from speakscore.modelling.datasets.ratings import (
    RatingError,
    RawRatings,
    Scales,
    find_columns,
    refuse_off_scale,
    row_ratings,
)
from speakscore.ratings import queries as ratings
from speakscore.responses.store import Store
from speakscore.tabular.reader import Row, RowError, Table
from speakscore.tenants.raters import folded

_UNNAMED = "rater"


@dataclass(frozen=True)
class _Cell:
    rater: str
    trait: str
    value: float | None  # None where the answer cannot be rated


@dataclass
class ImportedRatings:
    problems: list[RowError] = field(default_factory=list)
    stored: int = 0
    unratable: int = 0
    unsettled: int = 0  # marks in a trait's own column that the raters' mean would not give


def _cells(raw: RawRatings, rater: str) -> Iterator[_Cell]:
    """Yield a row's ratings. Beside individual ratings, the trait's own column is a summary, not a rater."""
    for trait, (settled, singles) in raw.items():
        named = {
            f"{rater}-{number}": rating for number, rating in enumerate(singles, 1) if rating is not None
        }
        named = named or ({} if settled is None else {rater: settled})
        # As in a table for `train`, one TD leaves the answer out unless a settled rating overrules it.
        unratable = any(
            isinstance(rating, str) for rating in (named.values() if settled is None else [settled])
        )
        for name, rating in named.items():
            yield _Cell(name, trait, None if unratable or isinstance(rating, str) else rating)


def _unsettled(raw: RawRatings) -> int:
    numbers = [(settled, [m for m in singles if isinstance(m, float)]) for settled, singles in raw.values()]
    return sum(
        isinstance(settled, float) and bool(values) and abs(settled - sum(values) / len(values)) > 0.01
        for settled, values in numbers
    )


def _store(conn: Connection, tenant: str, response_id: str, cells: list[_Cell], scales: Scales) -> None:
    for cell in cells:
        if cell.value is None:
            ratings.withdraw(conn, tenant, response_id, cell.rater, cell.trait)
        else:
            rating = ratings.Rating(cell.rater, {cell.trait: cell.value}, dict(scales))
            ratings.record(conn, tenant, response_id, rating)


def _refuse_to_overwrite(conn: Connection, tenant: str, response_id: str, cells: list[_Cell]) -> None:
    """Without a name, nothing says whether this is a correction or a second rater."""
    before = {
        (folded(mark.rater), mark.trait): mark.value for mark in ratings.marks(conn, tenant, response_id)
    }
    for cell in cells:
        if (value := before.get((cell.rater, cell.trait), cell.value)) != cell.value:
            raise Refusal(
                f"an unnamed rater gave {cell.trait} {value:g} before. "
                f"Give --rater {_UNNAMED} to correct that, or another name for another rater."
            )


def import_ratings(
    store: Store, tenant: str, table: Table, scales: Scales, rater: str | None
) -> ImportedRatings:
    """Store a table's ratings, each row whole or not at all."""
    columns = find_columns(scales, table.columns)
    imported, off_scale = ImportedRatings(list(table.problems)), []
    rows: list[tuple[Row, str, list[_Cell]]] = []
    lines: dict[tuple[str, str, str], int] = {}
    for row in table.rows:
        try:
            if not (response_id := row.text("id")):
                raise RowError(row.line, "the id cell is empty.")
            raw = row_ratings(row, columns, scales)
            cells = list(_cells(raw, row.text("rater") or rater or _UNNAMED))
            for cell in cells:
                if (
                    line := lines.setdefault((response_id, folded(cell.rater), cell.trait), row.line)
                ) != row.line:
                    raise RowError(row.line, f"line {line} rates this answer too. Name each one's `rater`.")
            rows.append((row, response_id, cells))
            imported.unsettled += _unsettled(raw)
        except RowError as error:
            imported.problems.append(error)
        except RatingError as error:
            off_scale.append(f"Line {row.line}: {error}")
    refuse_off_scale(off_scale)

    for row, response_id, cells in rows:
        try:
            with store.write() as conn:
                if not (row.text("rater") or rater):
                    _refuse_to_overwrite(conn, tenant, response_id, cells)
                _store(conn, tenant, response_id, cells, scales)
        except Unavailable:
            raise
        except Refusal as error:
            hint = " Give the service's ids, as in the `id` column of `export`." * isinstance(error, NotFound)
            imported.problems.append(RowError(row.line, f"{error}{hint}"))
        else:
            imported.stored += sum(cell.value is not None for cell in cells)
            imported.unratable += sum(cell.value is None for cell in cells)
    imported.problems.sort(key=lambda problem: problem.line)
    return imported
