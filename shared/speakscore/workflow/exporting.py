"""The cells of an exported result that come from its test and its raters."""

import json
from collections import defaultdict
from typing import Any

from sqlalchemy import Connection, select

from speakscore.ratings.tables import ratings
from speakscore.sittings.tables import sitting_turns, sittings

Cells = dict[str, Any]


def _test_cells(sitting_id: str, report: dict[str, Any] | None) -> Cells:
    report = report or {}
    outcome, decision = report.get("total") or report.get("ability") or {}, report.get("decision") or {}
    return {
        "test_id": sitting_id,
        "test_total" if report.get("total") else "test_ability": outcome.get("value"),
        "test_low": outcome.get("low"),
        "test_high": outcome.get("high"),
        "test_passed": decision.get("passed"),
        "test_band": decision.get("band"),
        "test_cefr": (report.get("cefr") or {}).get("level"),
        "test_provisional": report.get("needs_review"),
    }


def related_cells(conn: Connection, response_ids: list[str]) -> dict[str, Cells]:
    """Return, by answer, its test's outcome once that has ended, and each rater's marks."""
    cells: dict[str, Cells] = defaultdict(dict)
    tests = select(sitting_turns.c.response_id, sittings.c.id, sittings.c.stop_reason, sittings.c.report)
    for row in conn.execute(tests.join(sittings).where(sitting_turns.c.response_id.in_(response_ids))):
        cells[row.response_id] |= _test_cells(row.id, row.report if row.stop_reason else None)
    marks: dict[str, dict[str, Cells]] = defaultdict(lambda: defaultdict(dict))
    rated = select(ratings).where(ratings.c.response_id.in_(response_ids))
    for mark in conn.execute(rated.order_by(ratings.c.rater, ratings.c.trait)):
        marks[mark.response_id][mark.rater][mark.trait] = mark.value
    for response_id, by_rater in marks.items():
        cells[response_id] |= {
            "raters": "; ".join(by_rater),
            "ratings": json.dumps(by_rater, ensure_ascii=False),
        }
    return cells
