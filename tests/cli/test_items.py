import json

import pytest
from typer.testing import CliRunner

from speakscore.cli.main import app
from speakscore.runtime.demonstration import BANK


@pytest.fixture
def run(store):
    def invoke(*words: object) -> str:
        env = {"SPEAKSCORE_DATA_DIR": str(store.settings.data_dir)}
        return CliRunner().invoke(app, list(map(str, words)), env=env, catch_exceptions=False).output

    return invoke


def test_an_exported_bank_imports_unchanged(run, tmp_path):
    assert "15 new or changed" in run("items", "import", BANK)
    (exported := tmp_path / "exported.yaml").write_text(run("items", "export"), "utf-8")
    assert "0 new or changed, 15 unchanged" in run("items", "import", exported)
    run("items", "retire", "blank-days")
    listed = run("items", "list")
    assert "blank-plural" in listed
    assert "blank-days" not in listed


def test_a_test_is_started_and_read_from_the_command_line(run):
    assert run("tests", "demo", "--fixed").startswith("http://127.0.0.1:8000/take#")
    test_id, link = run("tests", "start", "fixed", "--tenant", "demonstration", "--speaker", "007").split()
    report = json.loads(run("tests", "report", test_id, "--tenant", "demonstration"))
    assert (report["status"], report["speaker"]) == ("ready", "007")
    assert link.partition("#")[2] not in json.dumps(report)

    assert run("tests", "link", test_id, "--tenant", "demonstration").split() != [link]
    _, newest, _ = run("tests", "list", "--tenant", "demonstration").splitlines()
    assert [newest.split()[index] for index in (0, 3, 4, 5)] == [test_id, "fixed", "007", "ready"]
    assert test_id not in run("tests", "list", "--tenant", "demonstration", "--provisional")
