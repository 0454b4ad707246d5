"""Field types that several routes share. None accepts a NUL, which PostgreSQL cannot store."""

import re
from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

_NO_NUL = r"^[^\x00]*$"


def _begins_with_a_date(value: object) -> object:
    """Require an ISO date, because Pydantic would read `2027` or `20270301` as seconds since 1970."""
    if not re.match(r"\d{4}-\d\d-\d\d", str(value)):
        raise ValueError("give a time like 2027-03-01T09:00:00Z")
    return value


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("the time is out of range") from None


Name = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=_NO_NUL)]
Keyword = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200, pattern=_NO_NUL)]
Text = Annotated[str, StringConstraints(max_length=10_000, pattern=_NO_NUL)]
Number = Annotated[float, Field(allow_inf_nan=False, strict=True)]
# A timestamp without a time zone is taken as UTC.
Moment = Annotated[datetime, BeforeValidator(_begins_with_a_date), AfterValidator(_in_utc)]
