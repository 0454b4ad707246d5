"""Ratings and tests as release 0.2.0 stored them, on both databases."""

from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import insert

from speakscore.db import engine
from speakscore.db.columns import now
from speakscore.items.item import Item
from speakscore.tenants.keys import digest
from tests.kept_stores.folders import tables_at
from tests.support.banks import READING, ok
from tests.support.raters import OFF_TOPIC, rate
from tests.support.service import client_for, open_store
from tests.support.stored import scored


def old_rows() -> dict[str, list[dict]]:
    moment = now()
    times = {"created_at": moment, "updated_at": moment}
    answer = {"status": "scored", "pending": False, "revision": 1, "language": "en", "priority": "live"}
    answer |= {"fingerprint": "", "lottery": 0.5, "task": {}, "metadata": {}, **times}
    rows: dict[str, list[dict]] = {"responses": [], "revisions": [], "sitting_turns": [], "item_versions": []}
    turns = []
    for number, (name, mark, flags) in enumerate((("a", 8, [OFF_TOPIC]), ("b", 6, [])), 1):
        verdict = {"state": "scored", "category": 2, "credit": mark / 10, "needs_review": bool(flags)}
        item = {"id": name, "version": 1, "kind": "reading", "trait": "overall", "categories": 4, **verdict}
        result = scored(mark, flags=flags, needs_review=bool(flags)).model_dump(mode="json")
        result |= {"id": name, "item": item, **{key: value.isoformat() for key, value in times.items()}}
        place = {"item_id": name, "item_version": 1, "response_id": name, "showings": 1}
        context = {"item_version": 1, "sitting": "t"}
        rows["responses"].append(answer | verdict | {"id": name, "item_id": name, "context": context})
        rows["revisions"].append(answer | {"response_id": name, "cause": "first", "result": result})
        rows["item_versions"].append(
            {"id": name, "version": 1, "item": Item(**READING).model_dump(), **times}
        )
        rows["sitting_turns"].append(
            place | {"sitting_id": "t", "number": number, "shown_at": moment, "verdict": verdict}
        )
        turns.append(place | verdict | {"turn": number, "kind": "reading", "categories": 4})
    test = {"id": "t", "revision": 1, "stop_reason": "length", "form_version": 1, "metadata": {}}
    report = test | {"status": "finished", "form": "f", "mode": "fixed", "speaker": None, "group": None}
    report |= {"needs_review": True, "total": {"value": 70, "scored_share": 1}, "turns": turns}
    report |= dict.fromkeys(("created_at", "expires_at"), moment.isoformat())
    marks = [("a", "Ann", 3), ("a", "ann ", 4), ("b", "Ann", 5), ("b", " ", 6)]
    return rows | {
        "api_keys": [{"id": "k", "digest": digest("old key"), "operator": False, **times}],
        "forms": [
            {
                "id": "f",
                "version": 1,
                "form": {"mode": "fixed", "items": ["a", "b"]},
                "candidates": 1,
                **times,
            }
        ],
        "sittings": [
            test | times | {"form_id": "f", "token_digest": "", "expires_at": moment, "report": report}
        ],
        "ratings": [
            {"response_id": name, "rater": rater, "trait": "overall", "value": value}
            | {"final": False, "flagged": False, "created_at": moment + timedelta(seconds=value)}
            for name, rater, value in marks
        ],
    }


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_keys_keep_their_rights_spellings_merge_and_tests_gain_intervals(kind, tmp_path, request):
    url = request.getfixturevalue("postgres").new_database() if kind == "postgresql" else None
    database, rows = engine.connect(url or f"sqlite:///{tmp_path}/speakscore.db"), old_rows()
    with database.write() as conn:
        for table in tables_at(conn, "0005").sorted_tables:
            for row in rows.get(table.name, []):
                known = {name: value for name, value in row.items() if name in table.c}
                conn.execute(insert(table).values(tenant="default", **known))
    database.engine.dispose()

    with closing(open_store(tmp_path, database_url=url)) as store:
        api = client_for(store, "old key")
        assert ok(api.get("/v1/me"))["role"] == "full"
        marks = [mark for name in "ab" for mark in ok(api.get(f"/v1/responses/{name}/ratings"))]
        assert [(mark["rater"], mark["value"], mark["comment"]) for mark in marks] == [
            ("Ann", 4, 'Also rated 3 as "Ann".'),
            ("Ann", 5, None),
            ("unnamed", 6, None),
        ]
        assert [result["id"] for result in ok(api.get("/v1/responses?flag=off_topic"))["items"]] == ["a"]
        (report,) = ok(api.get("/v1/tests?provisional=true"))["items"]
        assert (report["total"]["value"], report["provisional_reasons"][0]["turns"]) == (70, [1])

        ok(rate(api, "a", "ANN", overall=2, scales={"overall": [0, 10]}, final=True), 201)
        report = ok(api.get("/v1/tests/t"))
        assert report["total"] == {"value": 40, "low": 35, "high": 45, "scored_share": 1}
        assert (report["provisional"], report["traits"]["overall"]["answers"]) == (False, 2)
