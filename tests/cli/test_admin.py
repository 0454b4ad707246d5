"""Tenants, keys, roll-out and requeueing from the command line, beside a running API."""

import re
import shlex

import pytest
from typer.testing import CliRunner

from speakscore.cli.main import app
from speakscore.errors import SpeakscoreError
from tests.support.paths import DOCS
from tests.support.service import environment
from tests.support.stored import failed, finish, make_bundle, result_of, submit


@pytest.fixture
def run(store):
    def run(*arguments):
        embedded = dict.fromkeys(("database_url", "broker_url", "storage_url"), "")
        env = environment(store.settings.data_dir, **embedded)
        outcome = CliRunner().invoke(app, list(map(str, arguments)), env=env, catch_exceptions=False)
        assert outcome.exit_code == 0, outcome.output
        return outcome.stdout.strip()

    return run


def test_keys_are_made_rotated_and_revoked(run, api):
    def status(key, path="/v1/responses"):
        return api.get(path, headers={"Authorization": f"Bearer {key}"}).status_code

    first = re.search(r"ss_\w+", run("tenants", "add", "acme"))[0]
    assert run("tenants", "list").split() == ["acme", "default"]
    second = run("keys", "rotate", first.split("_")[1])
    assert (status(first), status(second), status(second, "/v1/tenants")) == (200, 200, 403)
    run("keys", "revoke", first.split("_")[1])
    assert (status(first), status(run("keys", "add", "--operator"), "/v1/tenants")) == (401, 200)
    listed = run("keys", "list")
    assert second.split("_")[1] in listed and first.split("_")[1] not in listed and second not in listed
    rater = run("keys", "add", "--role", "rater", "--name", "Ann Lee")
    assert (status(rater), status(rater, "/v1/review")) == (403, 200)
    assert re.search("rater +Ann Lee", run("keys", "list"))
    with pytest.raises(SpeakscoreError, match="no tenant 'acne'"):
        run("keys", "add", "--tenant", "acne")


def test_a_roll_out(run, store, tmp_path):
    earlier = submit(store)
    finish(store)
    reference = run("models", "add", make_bundle(tmp_path))
    run("models", "shadow", "own")
    assert re.search(rf"{reference} +en +shadow", run("models", "list"))
    run("models", "stop-shadow")
    assert run("models", "promote", reference) == f"{reference} is live for en."
    assert run("models", "rescore", "own").endswith(": 1")
    assert result_of(store, finish(store)).model.name == "own"
    assert result_of(store, earlier).revision == 2
    assert "own" not in run("models", "rollback")
    with pytest.raises(SpeakscoreError, match="not a model bundle"):
        run("models", "add", tmp_path)


def test_the_example_of_the_roll_out_page_runs(run, tmp_path, monkeypatch):
    page = (DOCS / "rollout.md").read_text()
    monkeypatch.chdir(make_bundle(tmp_path).rename(tmp_path / "own").parent)
    lines = re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].splitlines()
    printed = [run(*shlex.split(line, comments=True)[1:]) for line in lines]
    assert f"{printed[0]} is live for en." in printed


def test_requeue_takes_the_answers_named_or_every_failed_one(run, store):
    ids = [submit(store) for _ in range(3)]
    for _ in ids:
        finish(store, failed())
    assert (run("requeue", ids[0])[-1], run("requeue")[-1], run("requeue")[-1]) == ("1", "2", "0")
    assert {result_of(store, one).status for one in ids} == {"queued"}
    assert run("health") == "ok"
