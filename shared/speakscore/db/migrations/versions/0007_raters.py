"""Keys with roles, raters and their claims, collected tests, and what a test keeps for its intervals."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_BATCH = 500
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))


def _table(name: str, columns: str, *json_columns: str) -> sa.TableClause:
    return sa.table(name, *map(sa.column, columns.split()), *(sa.column(c, sa.JSON) for c in json_columns))


_ratings = _table("ratings", "response_id rater trait tenant value final created_at comment")
_responses = _table("responses", "id revision flags")
_revisions = _table("revisions", "response_id revision", "result")
_sittings = _table("sittings", "id", "report")
_turns = _table("sitting_turns", "response_id", "verdict")
_WITH_RESULT = _responses.join(
    _revisions,
    (_revisions.c.response_id == _responses.c.id) & (_revisions.c.revision == _responses.c.revision),
)


def upgrade() -> None:
    _change_tables()
    conn = op.get_bind()
    _merge_spellings(conn)
    _copy_flags(conn)
    _complete_verdicts(conn)
    _mark_provisional(conn)


def _change_tables() -> None:
    op.add_column("api_keys", sa.Column("role", sa.String(), nullable=False, server_default="full"))
    op.add_column("api_keys", sa.Column("rater", sa.String()))
    op.add_column("ratings", sa.Column("comment", sa.String()))
    op.add_column("responses", sa.Column("flags", sa.String()))
    op.add_column("sittings", sa.Column("collected", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("sittings", sa.Column("own_form", sa.JSON()))
    op.add_column("sitting_turns", sa.Column("kind", sa.String()))
    op.add_column("sitting_turns", sa.Column("margin", sa.Double()))
    flagged = sa.text("flags IS NOT NULL")
    op.create_index(
        "ix_responses_flagged",
        "responses",
        ["tenant", "created_at", "id", "flags"],
        sqlite_where=flagged,
        postgresql_where=flagged,
    )
    op.create_index(op.f("ix_sitting_turns_tenant_margin"), "sitting_turns", ["tenant", "margin"])
    op.create_table(
        "raters",
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("folded", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("tenant", "folded", name=op.f("pk_raters")),
    )
    op.create_table(
        "review_claims",
        sa.Column("response_id", sa.String(), nullable=False),
        sa.Column("rater", sa.String(), nullable=False),
        sa.Column("tenant", sa.String(), nullable=False),
        sa.Column("why", sa.String(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("skipped", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("response_id", "rater", name=op.f("pk_review_claims")),
        sa.ForeignKeyConstraint(
            ["response_id"], ["responses.id"], ondelete="CASCADE", name=op.f("fk_review_claims_response_id")
        ),
    )
    op.create_index(op.f("ix_review_claims_tenant_rater"), "review_claims", ["tenant", "rater"])


def _tidied(name: str) -> str:
    return " ".join(name.translate(_INVISIBLE).split()) or "unnamed"


def _merge_spellings(conn: sa.Connection) -> None:
    """Give each rater the spelling that has the most ratings."""
    row, spellings = _ratings.c, defaultdict(list)
    used = sa.select(row.tenant, row.rater).group_by(row.tenant, row.rater)
    for tenant, name in conn.execute(
        used.order_by(sa.func.count().desc(), sa.func.min(row.created_at))
    ).all():
        spellings[tenant, _tidied(unicodedata.normalize("NFKC", name)).casefold()].append(name)
    for (tenant, folded), names in spellings.items():
        name = _tidied(names[0])
        conn.execute(_table("raters", "tenant folded name").insert().values((tenant, folded, name)))
        if names != [name]:
            by_rater = (row.tenant == tenant) & row.rater.in_(names)
            _fold_repeats(conn, by_rater)
            conn.execute(_ratings.update().where(by_rater).values(rater=name))


def _fold_repeats(conn: sa.Connection, by_rater: sa.ColumnElement[bool]) -> None:
    """Keep one rater's final or else latest value for a trait. The earlier values go into its comment."""
    row, repeats = _ratings.c, defaultdict(list)
    for mark in conn.execute(sa.select(_ratings).where(by_rater).order_by(row.final, row.created_at)).all():
        repeats[mark.response_id, mark.trait].append(mark)
    for (response_id, trait), (*earlier, kept) in repeats.items():
        if earlier:
            same = by_rater & (row.response_id == response_id) & (row.trait == trait)
            replaced = ", ".join(f'{mark.value:g} as "{mark.rater}"' for mark in earlier)
            conn.execute(_ratings.delete().where(same, row.rater != kept.rater))
            conn.execute(_ratings.update().where(same).values(comment=f"Also rated {replaced}."))


def _batched(conn: sa.Connection, query: sa.Select, key: sa.ColumnElement[Any]) -> Iterator[sa.Row]:
    """Yield a query's rows without holding them all. `key` is unique, and its first column."""
    last = ""
    while rows := conn.execute(query.where(key > last).order_by(key).limit(_BATCH)).all():
        yield from rows
        last = rows[-1][0]


def _copy_flags(conn: sa.Connection) -> None:
    query = sa.select(_responses.c.id, sa.cast(_revisions.c.result, sa.Text)).select_from(_WITH_RESULT)
    query = query.where(sa.cast(_revisions.c.result, sa.Text).contains('"flags": [{'))
    for response_id, text in _batched(conn, query, _responses.c.id):
        if codes := " ".join(flag["code"] for flag in json.loads(text)["flags"]):
            conn.execute(_responses.update().where(_responses.c.id == response_id).values(flags=codes))


def _complete_verdicts(conn: sa.Connection) -> None:
    query = sa.select(_turns.c.response_id, _turns.c.verdict, _revisions.c.result)
    query = query.select_from(_WITH_RESULT.join(_turns, _turns.c.response_id == _responses.c.id))
    for response_id, verdict, result in _batched(conn, query, _turns.c.response_id):
        item = result.get("item") or {}
        if verdict and verdict["credit"] == item.get("credit"):  # or the test kept an earlier revision's
            verdict |= {"scores": result["scores"] or {}, "settled": bool(result.get("settled"))}
            verdict |= {"flags": [flag["code"] for flag in result["flags"]]}
            verdict |= {"rates": (result["model"] or {}).get("construct")}
            conn.execute(_turns.update().where(_turns.c.response_id == response_id).values(verdict=verdict))


def _mark_provisional(conn: sa.Connection) -> None:
    for sitting_id, report in _batched(conn, sa.select(_sittings.c.id, _sittings.c.report), _sittings.c.id):
        if report and report["needs_review"]:
            turns = [turn["turn"] for turn in report["turns"] if turn["needs_review"]]
            reason = {"code": "flagged", "detail": "Flagged answers wait for review.", "turns": turns}
            report |= {"provisional": True, "provisional_reasons": [reason]}
            conn.execute(_sittings.update().where(_sittings.c.id == sitting_id).values(report=report))
