"""A data folder from each release opens, reads the same, and its unfinished answers finish."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

from speakscore.queues.runner import Runner
from speakscore.records import Recognition
from speakscore.store import sweeper
from tests.kept_stores.make import RETRIED
from tests.service import client_for, open_store
from tests.stored import FEATURES, schema_differences, scored, submit, wav

KEPT = Path(__file__).parents[2] / "kept_stores"


def stage(work):
    if work.lease.stage == "asr":
        return Recognition(text=f"{len(work.audio())} bytes")
    if work.lease.stage == "features":
        return FEATURES
    return scored(work.bundle().arrays["weight"][0], said=work.recognition().text)


@pytest.mark.parametrize("release", ["0.1.0"])
def test_a_kept_data_folder(release, tmp_path):
    shutil.unpack_archive(KEPT / f"{release}.zip", tmp_path)
    with closing(open_store(tmp_path)) as store:
        assert schema_differences(store) == []
        api = client_for(store, (tmp_path / "acme_authorization").read_text().removeprefix("Bearer "))

        def results():
            return {one["speaker"]: one for one in api.get("/v1/responses").json()["items"]}

        before = results()
        address = f"/v1/responses/{before['settled']['id']}"
        assert [one["scores"]["overall"]["value"] for one in api.get(f"{address}/revisions").json()] == [4, 6]
        assert api.get(f"{address}/ratings").json()[0]["rater"] == "chief"
        assert api.get(f"{address}/features").json()["families"]["chen"]["rows"] == [[2.5, 0.25]]
        assert api.get(f"{address}/audio").content == wav()
        assert submit(store, "acme", speaker="queued", **RETRIED) == before["queued"]["id"]

        assert api.post(f"/v1/responses/{before['failed']['id']}/requeue").status_code == 202
        while queues := sweeper.sweep(store):
            Runner(store, stage).run_next(queues[0])
        after = results()
    assert after.pop("settled") == before["settled"]
    assert {name: one["scores"]["overall"]["value"] for name, one in after.items()} == dict.fromkeys(after, 3)
    assert (len(after), after["recognised"]["transcript"]["text"]) == (3, "kept")
