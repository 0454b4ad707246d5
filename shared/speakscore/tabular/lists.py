"""Several words or phrases that people write in one cell or field."""

import re
from collections.abc import Sequence

LIST_SEPARATORS = ";|,、，；\n"


def split_list(written: str, separators: str = LIST_SEPARATORS) -> list[str]:
    """Split a written list at its separators, but not at the comma in a number such as 1,000."""
    parts = re.split(rf"(?!(?<=\d),\d{{3}}(?!\d))[{re.escape(separators)}]", written)
    return [part.strip() for part in parts if part.strip()]


def listed(values: Sequence[str]) -> tuple[str, ...]:
    """Return the values of a repeatable field. A single value may hold the whole list."""
    return tuple(split_list(values[0]) if len(values) == 1 else filter(None, values))
