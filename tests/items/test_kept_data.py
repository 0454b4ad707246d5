"""What version 0.1 stored must open in every later version. Never change what is in `kept/`."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import select

from speakscore.items import banks
from speakscore.items.bank_file import read_bank
from speakscore.responses.tables import responses
from tests.kept_stores.folders import open_kept
from tests.support.banks import Taker, ok
from tests.support.service import client_for
from tests.support.stored import scored

KEPT = Path(__file__).parent / "kept" / "0.1"


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_bank_and_its_tests_from_version_0_1_open_and_go_on(kind, tmp_path, request):
    shutil.copytree(KEPT / "files", tmp_path / "files")
    (tmp_path / "files" / "emptied").touch()  # the recordings were not kept
    with closing(sqlite3.connect(tmp_path / "speakscore.db")) as database:
        database.executescript((KEPT / "database.sql").read_text("utf-8"))
    with closing(open_kept(tmp_path, kind, request)) as store:
        api = client_for(store)
        assert banks.import_bank(store, "default", read_bank(KEPT / "bank.yaml")).changed == []
        assert ok(api.get("/v1/items/day?version=1"))["accepted"] == ["Sunday"]
        assert api.get(f"/v1/media/{ok(api.get('/v1/items/open'))['picture']}").content.startswith(b"\x89PNG")

        stored = ok(api.get("/v1/items/open"))
        assert (stored["version"], stored["rates"]) == (1, "delivery")
        with store.read() as conn:
            assert {task["rates"] for task in conn.scalars(select(responses.c.task))} == {"delivery"}

        under_way, finished = ok(api.get("/v1/tests"))["items"]
        assert (finished["status"], finished["total"]["value"]) == ("finished", 90)
        mark = ok(api.get(f"/v1/responses/{finished['turns'][1]['response_id']}"))["item"]
        assert (mark["version"], mark["accepted"]) == (1, "Sunday")
        assert (
            under_way["ability"].items()
            >= {"value": 0.146, "standard_error": 0.843, "calibrated": False}.items()
        )
        assert Taker(api, store, under_way["id"], "").answer(scored())["stop_reason"] == "length"
