"""Raters' names. Those that differ only in case or spacing are one rater, spelt as on first use."""

import unicodedata

from sqlalchemy import Connection, select

from speakscore.db.engine import upsert
from speakscore.errors import Refusal
from speakscore.tenants.tables import raters

MAX_NAME_LENGTH = 200
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))  # they come along when text is pasted


def _tidied(name: str) -> str:
    return " ".join(name.translate(_INVISIBLE).split())


def folded(name: str) -> str:
    """Return the form that all spellings of a name share. It is stored, so changing it takes a migration."""
    return _tidied(unicodedata.normalize("NFKC", name)).casefold()


def spelling(conn: Connection, tenant: str, name: str) -> str | None:
    """Return the spelling that a rater's ratings are stored under, or None for an unknown rater."""
    return conn.scalar(
        select(raters.c.name).where(raters.c.tenant == tenant, raters.c.folded == folded(name))
    )


def register(conn: Connection, tenant: str, name: str) -> str:
    """Return the rater's stored spelling, which for a new rater is this one. Call it before taking locks."""
    if not 0 < len(_tidied(name)) <= MAX_NAME_LENGTH:
        raise Refusal(f"A rater's name must have 1 to {MAX_NAME_LENGTH} characters besides spaces.")
    row = {"tenant": tenant, "folded": folded(name), "name": _tidied(name)}
    conn.execute(upsert(conn, raters).on_conflict_do_nothing(), row)
    return spelling(conn, tenant, name) or _tidied(name)
