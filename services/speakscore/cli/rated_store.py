"""Rated answers that the service holds, and importing ratings for them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from speakscore.cli.extraction import UnreadableError
from speakscore.cli.rated import RatedSet
from speakscore.scoring.training.examples import RatedAnswer
from speakscore.scoring.training.ratings import (
    RatingError,
    Scales,
    cell_rating,
    checked,
    combine,
    find_columns,
    refuse_off_scale,
)
from speakscore.store import extractions, ratings
from speakscore.store.errors import Conflict, NotFound
from speakscore.store.handle import Store
from speakscore.store.responses import audio_key
from speakscore.tables import RowError, read_table


@contextmanager
def _unless_erased() -> Iterator[None]:
    try:
        yield
    except NotFound as error:
        raise UnreadableError(str(error)) from error


class StoreShelf:
    def __init__(self, store: Store, tenant: str) -> None:
        self._store, self._tenant = store, tenant

    def audio(self, source: str) -> bytes:
        with _unless_erased():
            return self._store.blobs.get(audio_key(self._tenant, source))

    def get(self, source: str, key: str) -> bytes | None:
        with self._store.read() as conn:
            return extractions.get(conn, self._tenant, source, key)

    def put(self, source: str, key: str, data: bytes) -> None:
        with _unless_erased(), self._store.write() as conn:
            extractions.put(conn, self._tenant, source, key, data)


def from_store(
    store: Store, tenant: str, scales: Scales, language: str, ignore_text: bool = False
) -> RatedSet:
    """A final rating is the target where there is one, and otherwise the raters' mean."""
    with store.read() as conn:
        stored = [
            each for each in ratings.rated_answers(conn, tenant) if each.response.task.language == language
        ]
    rated, off_scale = RatedSet(StoreShelf(store, tenant)), []
    for each in stored:
        response, place = each.response, f"Answer {each.response.id}"
        try:
            found = combine(
                {
                    trait: (
                        checked(each.final.get(trait), scale, trait),
                        [checked(value, scale, trait) for value in each.ratings.get(trait, {}).values()],
                    )
                    for trait, scale in scales.items()
                }
            )
        except RatingError as error:
            off_scale.append(f"{place}: {error}")
            continue
        if isinstance(found, str):
            rated.leave_out(found)
        else:
            task = replace(response.task, text=None) if ignore_text else response.task
            groups = (response.group,) if response.group else ()
            rated.answers.append(RatedAnswer(place, response.id, task, response.speaker, groups, found))
    refuse_off_scale(off_scale)
    return rated


def import_ratings(store: Store, tenant: str, path: Path, scales: Scales) -> tuple[int, int, list[RowError]]:
    """How many ratings were stored, how many were TD or 0 and left out, and the rows that failed."""
    table = read_table(path, required=["id"])
    columns = find_columns(scales, table.columns)
    problems, off_scale, skipped = list(table.problems), [], 0
    given: dict[tuple[str, str, str], tuple[int, float]] = {}
    for row in table.rows:
        try:
            for trait, found in columns.items():
                # Beside the single raters' columns, the trait's own is their summary and not one more rater.
                for column in found.singles or [found.settled or ""]:
                    value = checked(cell_rating(row, column), scales[trait], column)
                    rater = row.text("rater") or "rater"
                    rater += f"-{found.singles.index(column) + 1}" if found.singles else ""
                    key = row.text("id") or "", rater, trait
                    if key in given:
                        cause = f"line {given[key][0]} rates this answer too. Name each one's `rater`."
                        raise RowError(row.line, cause)
                    if isinstance(value, float):
                        given[key] = row.line, value
                    skipped += isinstance(value, str)
        except RowError as error:
            problems.append(error)
        except RatingError as error:
            off_scale.append(f"Line {row.line}: {error}")
    refuse_off_scale(off_scale)

    failed, stored = {problem.line for problem in problems}, 0
    for (response_id, rater, trait), (line, value) in given.items():
        if line not in failed:
            try:
                with store.write() as conn:
                    ratings.record(
                        conn, tenant, response_id, ratings.Rating(rater, {trait: value}, dict(scales))
                    )
                stored += 1
            except (NotFound, Conflict) as error:
                failed.add(line)
                problems.append(RowError(line, str(error)))
    return stored, skipped, sorted(problems, key=lambda problem: problem.line)
