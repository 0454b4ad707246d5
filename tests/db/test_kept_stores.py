"""A data folder from each release opens, reads the same, and its unfinished answers finish on its model."""

import json
import sqlite3
from contextlib import closing

import pytest

from speakscore.workflow import streaming
from tests.kept_stores.folders import KEPT, open_kept, unpack
from tests.kept_stores.make import RETRIED, client_of, run_stages
from tests.support.banks import ANSWERS, Taker, ok
from tests.support.stored import schema_differences, submit


def holds(now, then) -> bool:
    """A later release may add fields."""
    if isinstance(then, dict):
        return all(holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def values(scores):
    return {trait: score["value"] for trait, score in scores.items()}


def assert_reads_the_same(api, revisions, replies):
    assert {one["status"] for one in revisions} == {"scored", "unscorable", "failed"}
    for one in revisions:
        assert holds(ok(api.get(f"/v1/responses/{one['id']}/revisions"))[one["revision"] - 1], one)
    assert [route for route, reply in replies.items() if not holds(ok(api.get(route)), reply)] == []


def finish_the_test_under_way(api, store):
    """With the recordings that the finished one had, and return both reports."""
    reports = {report["speaker"]: report for report in ok(api.get("/v1/tests"))["items"]}
    taker = Taker(api, store, reports["under way"]["id"], "")
    for name in ("saturday", "umbrella", "weekend"):
        ok(taker.send(taker.next()["turn"], (ANSWERS / f"{name}.opus").read_bytes()), 202)
        run_stages(store)
    return taker.report, reports["finished"]


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
@pytest.mark.parametrize("release", sorted(path.stem for path in KEPT.glob("*.zip")))
def test_a_kept_data_folder(release, kind, tmp_path, request):
    unpack(release, tmp_path)
    with closing(sqlite3.connect(tmp_path / "speakscore.db")) as untouched:
        revisions = [json.loads(text) for (text,) in untouched.execute("SELECT result FROM revisions")]
    recorded = tmp_path / "replies.json"  # the first two releases kept none, and no tests
    replies = json.loads(recorded.read_text()) if recorded.exists() else {}
    with closing(open_kept(tmp_path, kind, request)) as store:
        assert schema_differences(store) == []
        api = client_of(store)
        assert_reads_the_same(api, revisions, replies)

        def results():
            return {one["speaker"]: one for one in api.get("/v1/responses").json()["items"]}

        before = results()
        address = f"/v1/responses/{before['settled']['id']}"
        assert "chief" in [rating["rater"] for rating in api.get(f"{address}/ratings").json()]
        assert api.get(f"/v1/responses/{before['own model']['id']}/features").json()["families"]
        assert len(api.get("/v1/callbacks").json()["items"]) == 2
        assert submit(store, "acme", api.get(f"{address}/audio").content, **RETRIED) == before["queued"]["id"]

        assert api.post(f"/v1/responses/{before['failed']['id']}/requeue").status_code == 202
        assert api.post(f"/v1/responses/{before['own model']['id']}/rescore").status_code == 202
        if "streaming" in before:
            streaming.interrupt(store, "acme", before["streaming"]["id"])
        run_stages(store)
        after = results()
        if replies and kind == "postgresql":  # one database is enough for this, the slowest part
            resumed, finished = finish_the_test_under_way(api, store)
            assert resumed["status"] == "finished"
            assert resumed["total"]["value"] == pytest.approx(finished["total"]["value"], abs=10)

    # Another processor's int8 arithmetic moves the scores a little.
    then = pytest.approx(values(before["settled"]["settled"]["machine_scores"]), abs=0.3)
    for name in {"failed", "measured", "recognised", "queued"} | ({"streaming"} & set(before)):
        assert (after[name]["model"], values(after[name]["scores"])) == (before["settled"]["model"], then)
    assert after["own model"]["revision"] == 2
    assert values(after["own model"]["scores"]) == pytest.approx(
        values(before["own model"]["scores"]), abs=0.3
    )
    assert after["settled"] == before["settled"]
