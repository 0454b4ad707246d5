"""A data folder from each release opens, reads the same, and its unfinished answers finish on its model."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.kept_stores.make import RETRIED, run_stages
from tests.support.paths import ROOT
from tests.support.service import client_for, open_store
from tests.support.stored import schema_differences, submit

KEPT = ROOT / "tests" / "kept_stores"


def holds(now, then) -> bool:
    """A later release may add fields."""
    if isinstance(then, dict):
        return all(holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def values(scores):
    return {trait: score["value"] for trait, score in scores.items()}


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_kept_data_folder(release, tmp_path):
    shutil.unpack_archive(KEPT / f"{release}.zip", tmp_path)
    with closing(sqlite3.connect(tmp_path / "speakscore.db")) as untouched:
        written = [json.loads(text) for (text,) in untouched.execute("SELECT result FROM revisions")]
    with closing(open_store(tmp_path)) as store:
        assert schema_differences(store) == []
        api = client_for(store, (tmp_path / "acme_authorization").read_text().removeprefix("Bearer "))

        def results():
            return {one["speaker"]: one for one in api.get("/v1/responses").json()["items"]}

        assert [one["status"] for one in written] == ["scored", "scored", "unscorable", "scored", "failed"]
        for one in written:
            assert holds(api.get(f"/v1/responses/{one['id']}/revisions").json()[one["revision"] - 1], one)
        before = results()
        address = f"/v1/responses/{before['settled']['id']}"
        assert api.get(f"{address}/ratings").json()[0]["rater"] == "chief"
        assert api.get(f"/v1/responses/{before['own model']['id']}/features").json()["families"]["chen"]
        assert [event["state"] for event in api.get("/v1/callbacks").json()["items"]] == ["pending"] * 2
        assert submit(store, "acme", api.get(f"{address}/audio").content, **RETRIED) == before["queued"]["id"]

        assert api.post(f"/v1/responses/{before['failed']['id']}/requeue").status_code == 202
        assert api.post(f"/v1/responses/{before['own model']['id']}/rescore").status_code == 202
        run_stages(store)
        after = results()

    # Another processor's int8 arithmetic moves the scores a little.
    then = pytest.approx(values(before["settled"]["settled"]["machine_scores"]), abs=0.3)
    for name in ("failed", "measured", "recognised", "queued"):
        assert (after[name]["model"], values(after[name]["scores"])) == (before["settled"]["model"], then)
    assert after["own model"]["revision"] == 2
    assert values(after["own model"]["scores"]) == pytest.approx(
        values(before["own model"]["scores"]), abs=0.3
    )
    assert after["settled"] == before["settled"]
