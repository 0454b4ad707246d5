from datetime import timedelta

import pytest
from typer.testing import CliRunner

from speakscore.cli.main import app
from speakscore.db.columns import now
from speakscore.monitor.drift_pass import MAX_ITEMS
from speakscore.ratings.queries import Rating
from speakscore.workflow import rating
from tests.support.service import client_for, new_tenant
from tests.support.stored import finish, submit, unscorable
from tests.support.traffic import add_model, check, population, store_answers

NOISY = {"snr_db": -3.0}


def moved(report: dict) -> list[str]:
    return [feature["name"] for feature in report["features"] if feature["drifted"]]


def test_without_answers_there_is_too_little_data(store, api):
    assert api.get("/v1/drift").json()["status"] == "insufficient_data"
    check(store)
    drift = api.get("/v1/drift").json()
    assert (drift["status"], drift["features"], drift["models"]) == ("insufficient_data", [], [])
    assert drift["checked_at"]


def test_drift_is_found_by_tenant_and_model(any_store, tmp_path):
    store, api = any_store, client_for(any_store)
    other = new_tenant(store, "other")
    calm, noisy = add_model(store, tmp_path), add_model(store, tmp_path, None, name="second")
    store_answers(store, calm, population(1, 60), metadata={"note": "\0"})
    store_answers(store, noisy, population(2, shift=NOISY))
    store_answers(store, add_model(store, tmp_path, tenant="other"), population(3), "other")
    check(store)

    drift = api.get("/v1/drift").json()
    assert (drift["status"], moved(drift), drift["answers"], drift["speakers"]) == (
        "drift",
        ["snr_db"],
        200,
        40,
    )
    assert {report["model"]: report["status"] for report in drift["models"]} == {
        "own": "ok",
        "second": "drift",
    }
    theirs = api.get("/v1/drift", headers=other).json()
    assert (theirs["status"], len(theirs["models"])) == ("ok", 1)


def test_the_window_holds_only_the_latest_answers(store, api, tmp_path):
    bundle = add_model(store, tmp_path)
    store_answers(store, bundle, population(1, shift=NOISY), at=now() - timedelta(days=8))
    check(store)
    assert api.get("/v1/drift").json()["status"] == "insufficient_data"
    store_answers(store, bundle, population(2, shift=NOISY), at=now() - timedelta(hours=1))
    store_answers(store, bundle, population(3))
    check(store, drift_window=200)
    assert api.get("/v1/drift").json()["status"] == "ok"


def test_a_run_of_refusals_is_drift(store, api, tmp_path):
    store_answers(store, add_model(store, tmp_path), population(1), at=now() - timedelta(minutes=1))
    for _ in range(30):
        submit(store)
        finish(store, unscorable("technical", "too_noisy"))
    check(store)
    found = api.get("/v1/drift").json()
    assert (moved(found), found["answers"], found["refused"]) == (["refused_share"], 200, 30)


def test_final_ratings_do_not_move_the_machines_scores(store, api, tmp_path):
    ids = store_answers(store, add_model(store, tmp_path), population(1, 50, 1))
    check(store)
    before = api.get("/v1/drift").json()["score_shift"]
    for one in ids[:5]:
        rating.rate(store, "default", one, Rating("r1", {"overall": 0}, final=True))
    check(store)
    assert api.get("/v1/drift").json()["score_shift"] == before


def test_a_faulty_item_is_named_but_not_one_with_other_wording(store, api, tmp_path):
    bundle = add_model(store, tmp_path)
    store_answers(store, bundle, population(1, 60, 1, NOISY), item_id="hiss")
    store_answers(store, bundle, population(2, 60, 1, {"l6": 3}), item_id="tongue-twister")
    for number in range(MAX_ITEMS + 5):
        store_answers(store, bundle, population(number + 3, 2, 1), item_id=f"rare-{number}")
    check(store)
    items = {item["item_id"]: item for item in api.get("/v1/drift").json()["models"][0]["items"]}
    assert len(items) == MAX_ITEMS
    assert (moved(items.pop("hiss")), items.pop("tongue-twister")["status"]) == (["snr_db"], "ok")
    assert {item["status"] for item in items.values()} == {"insufficient_data"}


def test_a_pinned_baseline_replaces_the_reference_and_is_not_compared_with_itself(any_store, tmp_path):
    store, api = any_store, client_for(any_store)
    bundle = add_model(store, tmp_path)
    store_answers(store, bundle, population(1, 80, 4, NOISY), item_id="q1")
    pinned = api.put("/v1/drift/baseline", json={"start": "2020-01-01T00:00"}).json()
    assert (pinned["model"], pinned["answers"], pinned["items"]) == (bundle.reference, 320, ["q1"])
    check(store)
    assert api.get("/v1/drift").json()["answers"] == 0

    store_answers(store, bundle, population(2, shift=NOISY | {"l6": 2}), item_id="q1")
    check(store)
    (report,) = api.get("/v1/drift").json()["models"]
    assert (moved(report), moved(report["items"][0])) == (["l6"], ["l6"])
    assert report["baseline"] == {"start": pinned["start"], "end": pinned["end"]}

    assert api.delete("/v1/drift/baseline").status_code == 204
    assert api.delete("/v1/drift/baseline").status_code == 404
    check(store)
    assert "snr_db" in moved(api.get("/v1/drift").json())


@pytest.mark.parametrize(
    ("period", "cause"),
    [
        ({"start": "2020-01-01T00:00"}, "has 20 from 4"),
        ({"start": "2020-01-02T00:00", "end": "2020-01-01T00:00"}, "must start before it ends"),
        ({"start": "2999-01-01T00:00"}, "in the past"),
    ],
)
def test_a_period_that_cannot_be_a_baseline_is_refused(store, api, tmp_path, period, cause):
    store_answers(store, add_model(store, tmp_path), population(1, 4))
    reply = api.put("/v1/drift/baseline", json=period)
    assert (reply.status_code, cause in reply.json()["detail"]) == (422, True)


def test_a_bundle_without_a_reference_can_be_pinned_from_the_command_line(store, api, tmp_path):
    bundle = add_model(store, tmp_path, reference={"made": "by hand"})
    store_answers(store, bundle, population(1))
    check(store)
    assert "Pin a period" in api.get("/v1/drift").json()["detail"]

    def run(*arguments):
        return CliRunner().invoke(app, arguments, env={"SPEAKSCORE_DATA_DIR": str(store.settings.data_dir)})

    assert "is not a time" in run("baseline", "pin", "last week").output
    assert "Pinned 200 answers" in run("baseline", "pin", "2020-01-01").output
    store_answers(store, bundle, population(2))
    check(store)
    assert api.get("/v1/drift").json()["status"] == "ok"
    assert run("baseline", "unpin", "--model", "own").exit_code == 0
