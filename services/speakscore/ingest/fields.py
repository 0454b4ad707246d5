"""Kinds of field that several routes take. None lets in a NUL, which PostgreSQL cannot store."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

_NO_NUL = r"^[^\x00]*$"


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("the time is out of range") from None


Name = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=_NO_NUL)]
Keyword = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200, pattern=_NO_NUL)]
Text = Annotated[str, StringConstraints(max_length=10_000, pattern=_NO_NUL)]
Number = Annotated[float, Field(allow_inf_nan=False, strict=True)]
Moment = Annotated[datetime, AfterValidator(_in_utc)]  # without a zone, UTC
