import csv
import io
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speakscore.responses.export import csv_chunks
from speakscore.result import Result
from tests.support.raters import rate
from tests.support.service import client_for
from tests.support.stored import add_bundle, finish, scored, submit

NOW = datetime(2027, 1, 1, tzinfo=UTC)


def result(**fields) -> Result:
    return Result(
        **{"id": "r", "status": "scored", "language": "en", **fields}, created_at=NOW, updated_at=NOW
    )


def score(value: float) -> dict:
    return {"value": value, "low": value - 1, "high": value + 1, "scale": (-5, 10)}


def table(*results: Result) -> list[dict]:
    text = b"".join(csv_chunks(({}, exported) for exported in results)).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline=""), quoting=csv.QUOTE_NONNUMERIC))


def test_columns_cover_every_trait_and_numbers_stay_numbers():
    silent = result(status="unscorable", reason={"kind": "no_attempt", "code": "no_speech", "detail": "None"})
    rows = table(
        silent,
        result(scores={"overall": score(7.5)}, measures={"l6": -3.25}, speaker="0042"),
        result(scores={"language": score(-2)}, transcript={"text": "こんにちは", "words": []}),
    )
    assert [row["overall"] for row in rows] == ["", 7.5, ""]
    assert rows[0]["reason_code"] == "no_speech"
    assert (rows[1]["overall_low"], rows[1]["measure_l6"], rows[1]["speaker"]) == (6.5, -3.25, "0042")
    assert (rows[2]["language"], rows[2]["score_language"], rows[2]["transcript"]) == ("en", -2, "こんにちは")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@A1", "\t1", "\r1", "  =1", "＝1", "\u3000=1"])
def test_a_formula_stays_text_in_cells_and_headers(text):
    [row] = table(result(speaker=text, transcript={"text": text, "words": []}, scores={text: score(1)}))
    assert row["speaker"] == row["transcript"] == f"'{text}"
    assert row[f"'{text}"] == 1


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_any_text_comes_back_whole_in_one_cell(text):
    [row] = table(result(speaker=text))
    assert row["speaker"] in (text, f"'{text}")


def test_a_long_table_comes_in_pieces_and_an_empty_one_has_a_header():
    many = [result(id=str(number)) for number in range(2000)]
    assert len(list(csv_chunks(({}, exported) for exported in many))) > 1
    assert [row["id"] for row in table(*many)] == [exported.id for exported in many]
    assert b"".join(csv_chunks([], ["file"])).startswith('\ufeff"file","id",'.encode())


def test_a_wrong_answer_to_an_item_shows_as_wrong():
    item = {"id": "days", "version": 2, "kind": "blank_filling", "trait": "correct", "categories": 2}
    wrong, plain = table(result(item=item | {"correct": False, "credit": 0, "category": 0}), result())
    assert [wrong[f"item_{name}"] for name in ("version", "correct", "credit", "category")] == [
        2,
        "false",
        0,
        0,
    ]
    assert (plain["item_correct"], plain["needs_review"]) == ("", "false")


def test_the_export_has_the_test_the_raters_and_the_machines_own_score(any_store, tmp_path):
    api = client_for(any_store)
    add_bundle(any_store, tmp_path, "live")
    settled, alone = submit(any_store), submit(any_store)
    for _ in "12":
        finish(any_store, scored(4, cefr={"level": "A2", "low": "A1", "high": "B1"}))
    test_id = api.post("/v1/tests/collect", json={"responses": [settled], "pass_mark": 60}).json()["id"]
    rate(api, settled, "=Ann", overall=7)
    rate(api, settled, "Chief", overall=8, final=True)
    table = csv.DictReader(io.StringIO(api.get("/v1/export").content.decode("utf-8-sig")))
    rows = {row["id"]: row for row in table}
    expected = {"overall": "8.0", "machine_overall": "4.0", "settled_by": "Chief", "raters": "'=Ann; Chief"}
    expected |= {"test_id": test_id, "test_total": "80.0", "test_passed": "true", "test_provisional": "false"}
    assert {name: rows[settled][name] for name in expected} == expected
    assert json.loads(rows[settled]["ratings"]) == {"=Ann": {"overall": 7}, "Chief": {"overall": 8}}
    assert [rows[alone][name] for name in ("machine_overall", "test_id", "cefr")] == ["4.0", "", "A2"]
