import csv
import shutil
from dataclasses import dataclass, field

import pytest
from starlette.responses import Response
from typer.testing import CliRunner

from speakscore.cli.main import app
from speakscore.errors import SpeakscoreError
from speakscore.ingest.app import create_app
from speakscore.responses import queries as responses
from speakscore.runtime.bundle_check import check_bundle
from tests.support.live_api import live_api
from tests.support.service import KEY
from tests.support.stored import finish, scored, wav


@dataclass
class Service:
    env: dict[str, str] = field(default_factory=dict)
    uploads: int = 0
    breaks_after: int | None = None

    def run(self, *arguments, **env):
        return CliRunner().invoke(app, list(map(str, arguments)), env=self.env | env, catch_exceptions=False)


@pytest.fixture
def service(store, tmp_path):
    api, state = create_app(store, check_bundle), Service()

    async def counting(scope, receive, send):
        if scope["method"] == "POST":
            if state.uploads == state.breaks_after:
                return await Response(status_code=500)(scope, receive, send)
            state.uploads += 1
        return await api(scope, receive, send)

    with live_api(counting) as url:
        state.env = {
            "SPEAKSCORE_URL": url,
            "SPEAKSCORE_API_KEY": KEY,
            "XDG_CACHE_HOME": str(tmp_path / "cache"),
        }
        yield state


@pytest.fixture
def folder(tmp_path):
    (root := tmp_path / "class [a]" / "day 2").mkdir(parents=True)
    for name in ("a.wav", "b", "day 2/a.wav"):
        (root.parent / name).write_bytes(wav())
    return root.parent


def rows_of(path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def stored(store) -> list:
    with store.read() as conn:
        return responses.page(conn, "default", responses.Filter()).items


def test_a_run_that_was_cut_short_resumes_and_nothing_is_sent_or_scored_twice(
    service, store, folder, tmp_path
):
    out = folder / "results.csv"
    service.breaks_after = 2
    with pytest.raises(SpeakscoreError):
        service.run("submit", folder, "--out", out)
    assert not out.exists()

    service.breaks_after = None
    assert service.run("submit", folder, "--out", out, "--no-wait").exit_code == 0
    assert service.uploads == 3
    for overall in (1, 2, 3):
        finish(store, scored(overall))

    shutil.rmtree(tmp_path / "cache")
    run = service.run("submit", folder, "--out", out)
    assert (run.exit_code, len(stored(store))) == (0, 3)
    assert "3 scored" in run.stderr
    scores = [(row["source"], float(row["overall"])) for row in rows_of(out)]
    assert scores == [("a.wav", 1), ("b", 2), ("day 2/a.wav", 3)]


def test_changed_audio_and_a_new_batch_are_scored_afresh(service, store, folder):
    service.run("submit", folder, "--no-wait")
    (folder / "b").write_bytes(wav(seed=1))
    service.run("submit", folder, "--no-wait")
    assert len(stored(store)) == 4
    service.run("submit", folder, "--no-wait", "--batch", "again")
    assert len(stored(store)) == 7


def test_a_table_sends_its_good_rows_and_names_the_bad_ones(service, store, folder):
    (folder / "empty.wav").touch()
    table = folder / "answers.csv"
    table.write_text("id;audio;text;speaker\n=1;a.wav;Read me;007\n2;missing.wav;;\n3;empty.wav;;\n4;b;;\n")
    run = service.run("submit", table, "--no-wait")
    assert run.exit_code == 1
    assert all(part in run.stderr for part in ("Line 3", "missing.wav", "3: ", "empty", "2 not sent"))
    rows = list(csv.DictReader(run.stdout_bytes.decode("utf-8-sig").splitlines()))
    assert [(row["source"], row["speaker"]) for row in rows] == [("'=1", "007"), ("4", "")]
    with store.read() as conn:
        first = responses.get(conn, "default", rows[0]["id"])
    assert (first.task.text, first.priority) == ("Read me", "bulk")


def test_a_fault_that_would_fail_every_recording_ends_the_run_at_once(service, store, folder):
    with pytest.raises(SpeakscoreError, match="401"):
        service.run("submit", folder, SPEAKSCORE_API_KEY="wrong")
    with pytest.raises(SpeakscoreError, match="Cannot write"):
        service.run("submit", folder, "--out", folder / "missing" / "results.csv")
    with pytest.raises(SpeakscoreError, match="unknown_model"):
        service.run("submit", folder, "--model", "missing")
    assert (service.uploads, stored(store)) == (1, [])


def test_export_writes_the_chosen_results(service, store, folder, tmp_path):
    service.run("submit", folder, "--no-wait")
    done = finish(store)
    service.run(
        "export", "--status", "scored", "--updated-since", "2020-01-01", "--out", tmp_path / "all.csv"
    )
    assert [row["id"] for row in rows_of(tmp_path / "all.csv")] == [done]


def test_one_recording_can_be_sent_and_the_table_is_never_called_a_workbook(service, folder):
    assert "1 queued" in service.run("submit", folder / "a.wav", "--no-wait").stderr
    with pytest.raises(SpeakscoreError, match=r"Name it all\.csv"):
        service.run("export", "--out", folder / "all.xlsx")
