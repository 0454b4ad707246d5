"""Traits, and their ratings as a table or the service holds them."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from speakscore.errors import SpeakscoreError
from speakscore.tabular.reader import Row, column_name

Scales = Mapping[str, tuple[float, float]]
# For each trait, the settled rating and the single ones. Text says why the answer cannot be rated.
RawRatings = Mapping[str, tuple[float | str | None, Sequence[float | str | None]]]

TECHNICAL = "rated TD"
NO_ATTEMPT = "rated 0, for no attempt"
NOT_RATED = "not rated"
_MAX_LISTED = 20


class RatingError(SpeakscoreError):
    pass


@dataclass(frozen=True)
class Ratings:
    """One answer's ratings for one trait."""

    target: float
    singles: tuple[float, ...] = ()

    @classmethod
    def of(cls, settled: float | None, singles: Sequence[float]) -> "Ratings":
        return cls(fmean(singles) if settled is None else settled, tuple(singles))


@dataclass(frozen=True)
class TraitColumns:
    settled: str | None
    singles: tuple[str, ...]


def parse_traits(written: Sequence[str]) -> dict[str, tuple[float, float]]:
    scales: dict[str, tuple[float, float]] = {}
    for text in written:
        try:
            name, low, high = text.rsplit(":", 2)
            scale = float(low), float(high)
        except ValueError:
            raise RatingError(f"A trait is NAME:MIN:MAX, such as fluency:0:4, unlike {text!r}.") from None
        if not column_name(name) or not -math.inf < scale[0] < scale[1] < math.inf:
            raise RatingError(f"A trait needs a name and a MIN below its MAX, unlike {text!r}.")
        if column_name(name) in map(column_name, scales):
            raise RatingError(f"The trait {name!r} is given twice.")
        scales[name.strip()] = scale
    return scales


def trait_columns(trait: str, columns: Sequence[str]) -> TraitColumns | None:
    name = column_name(trait)
    raters = {column: match for column in columns if (match := re.fullmatch(rf"{name}_?(\d+)", column))}
    singles = tuple(sorted(raters, key=lambda column: int(raters[column][1])))
    return TraitColumns(name if name in columns else None, singles) if name in columns or singles else None


def find_columns(scales: Scales, columns: Sequence[str]) -> dict[str, TraitColumns]:
    by_trait = {trait: matched for trait in scales if (matched := trait_columns(trait, columns))}
    if missing := [column_name(trait) for trait in scales if trait not in by_trait]:
        raise RatingError(
            f"The table has no column {missing[0]!r}, nor {missing[0] + '_1'!r} for a first rater. "
            f"Its columns are: {', '.join(columns)}."
        )
    return by_trait


def cell_rating(row: Row, column: str) -> float | str | None:
    return TECHNICAL if (row.text(column) or "").upper() == "TD" else row.number(column)


def checked(value: float | str | None, scale: tuple[float, float], name: str) -> float | str | None:
    """Check a rating against its scale. Returns the rating, or the reason why the answer is unratable."""
    low, high = scale
    if value is None or isinstance(value, str) or low <= value <= high:
        return value
    if value == 0 and low == 1:
        return NO_ATTEMPT
    raise RatingError(f"{name} is {value:g}, which is off its scale of {low:g} to {high:g}.")


def refuse_off_scale(errors: Sequence[str]) -> None:
    """Raise if any rating is off its scale: skipping those rows would silently truncate a wrong scale."""
    if errors:
        more = [f"and {len(errors) - _MAX_LISTED} more."] if len(errors) > _MAX_LISTED else []
        lines = [
            "Some ratings are off their scale. Correct them, or the scale.",
            *errors[:_MAX_LISTED],
            *more,
        ]
        raise RatingError("\n".join(lines))


def combine(raw: RawRatings) -> dict[str, Ratings] | str:
    """Combine an answer's raw ratings, or return the reason why it is left out.

    One rater's TD or 0 leaves the answer out, unless a settled rating overrules it.
    """
    ratings = {}
    for trait, (settled, singles) in raw.items():
        for rating in singles if settled is None else [settled]:
            if isinstance(rating, str):
                return rating
        numbers = [rating for rating in singles if rating is not None and not isinstance(rating, str)]
        if not isinstance(settled, str) and (numbers or settled is not None):
            ratings[trait] = Ratings.of(settled, numbers)
    return ratings or NOT_RATED


def row_ratings(row: Row, columns: Mapping[str, TraitColumns], scales: Scales) -> RawRatings:
    def mark(trait: str, column: str | None) -> float | str | None:
        return checked(cell_rating(row, column), scales[trait], column) if column else None

    return {
        trait: (mark(trait, trait_column.settled), [mark(trait, column) for column in trait_column.singles])
        for trait, trait_column in columns.items()
    }


def pooled(rows: Sequence[RawRatings]) -> RawRatings:
    """Pool an answer's rows, one for each rater. A trait's own column, alone in a row, is one rater's."""
    if len(rows) == 1:
        return rows[0]
    raw = {}
    for trait in rows[0]:
        settled, singles = None, list[float | str | None]()
        for summary, numbered in (row[trait] for row in rows):
            if any(rating is not None for rating in numbered):
                settled = summary if settled is None else settled
                singles += numbered
            else:
                singles.append(summary)
        raw[trait] = settled, singles
    return raw
