"""Several words or phrases that people write in one cell or field."""

import re
from collections.abc import Sequence

LIST_SEPARATORS = ";|,、，；\n"


def split_list(written: str, separators: str = LIST_SEPARATORS) -> list[str]:
    """The comma of 1,000 separates nothing."""
    parts = re.split(rf"(?!(?<=\d),\d{{3}}(?!\d))[{re.escape(separators)}]", written)
    return [part.strip() for part in parts if part.strip()]


def listed(given: Sequence[str]) -> tuple[str, ...]:
    """Of a field that can be repeated. Given once, it may hold the whole list."""
    return tuple(split_list(given[0]) if len(given) == 1 else filter(None, given))
