"""The manual's examples, as a user would run them beside `speakscore serve`.

The examples of training.md run in `tests/cli/test_train.py`, and that of rollout.md in `test_admin.py`. Those
that need Docker, a corpus, weeks of traffic or more models have their command lines checked in
`test_tables.py`.
"""

import csv
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import openpyxl
import pytest

from speakscore.sample import SAMPLE
from tests.support.banks import ANSWERS, ok
from tests.support.manual import examples
from tests.support.paths import DOCS
from tests.support.servers import eventually, free_port
from tests.support.service import environment, serving
from tests.support.tools import need


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    with serving(folder, "--asr-processes", "1", callback_allowed_hosts="127.0.0.1") as running:
        bank = ("bank.yaml", examples("items.md", "yaml")[0].encode())
        ok(running.client.post("/v1/items", files={"file": bank}))
        yield running


@pytest.fixture
def shell(service, tmp_path):
    """Runs scripts in `tmp_path`, with the clone's `.venv` active, and returns what they printed."""
    need("curl")
    shutil.copy(SAMPLE, tmp_path / "answer.wav")
    env = environment(service.output.with_name("data"), url=service.url)
    env |= {"URL": service.url, "KEY": service.key, "no_proxy": "127.0.0.1"}
    env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"
    started = []

    def run(*scripts: str, **variables: str) -> str:
        script = "".join(scripts).replace("curl -sS", "curl -sS --fail -w '\\n'")
        with (tmp_path / "printed").open("w") as printed:
            options = {"cwd": tmp_path, "env": env | variables, "stdout": printed, "start_new_session": True}
            started.append(subprocess.Popen(["sh", "-ec", script], **options))
        assert started[-1].wait() == 0
        return (tmp_path / "printed").read_text()

    yield run
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # what a script left running


def replies(printed: str) -> list[dict]:
    return [json.loads(line) for line in printed.splitlines() if line.startswith("{")]


def test_the_platform_developers_quick_start(shell):
    spoken, read = replies(shell(*examples("start-platform.md", "sh")))
    assert (spoken["model"]["construct"], spoken["status"], spoken["flags"]) == ("speaking", "scored", [])
    assert (read["reading"]["completeness"], read["flags"]) == (1, [])
    assert read["scores"]["overall"]["value"] > 7


def test_the_operators_quick_start(shell, service):
    key = shell(*examples("start-operator.md", "sh")).split()[-1]
    me = ok(service.client.get("/v1/me", headers={"Authorization": f"Bearer {key}"}))
    assert (me["tenant"], me["role"]) == ("school", "submit")


def test_the_readmes_commands_give_about_the_results_that_it_shows(shell, tmp_path):
    (tmp_path / "docs").symlink_to(DOCS)
    commands = re.findall(r"^speakscore .*", "".join(examples("../README.md", "sh")), re.MULTILINE)
    for command, excerpt in zip(commands, examples("../README.md", "json"), strict=True):
        result = json.loads(shell(command.removesuffix(" --json") + " --json"))
        assert result["flags"] == []
        for trait, score in json.loads(excerpt)["scores"].items():
            assert result["scores"][trait]["value"] == pytest.approx(score["value"], abs=1)


def test_the_page_on_results(shell):
    scored, transcribed = replies(shell(*examples("results.md", "sh")))
    assert (scored["status"], "autumn" in transcribed["transcript"]["text"]) == ("scored", True)


def test_the_page_on_the_api(shell, service):
    result, *_, settled = replies(shell(*examples("api.md", "sh")))
    assert (result["status"], settled["settled"]["raters"]) == ("scored", {"overall": "chief"})
    assert service.client.get(f"/v1/responses/{result['id']}").status_code == 404


def test_the_page_on_the_client(shell, service, tmp_path):
    (tmp_path / "example.py").write_text(examples("client.md", "python")[0])
    assert float(shell("python example.py", SPEAKSCORE_API_KEY=service.key)) > 7

    (tmp_path / "recordings").mkdir()
    shutil.copy(ANSWERS / "thirsty.opus", tmp_path / "recordings")
    workbook = openpyxl.Workbook()
    for row in (["audio"], ["recordings/thirsty.opus"]):
        workbook.active.append(row)
    workbook.save(tmp_path / "answers.xlsx")
    script = examples("client.md", "sh")[0].replace("https://scores.example.com", service.url)
    shell(script, XDG_CACHE_HOME=str(tmp_path))
    [row] = csv.DictReader((tmp_path / "results.csv").read_text("utf-8-sig").splitlines())
    assert "glass of water" in row["transcript"]


def test_the_page_on_streaming(shell, service, tmp_path):
    assert replies(shell(*examples("streaming.md", "sh")))[0]["token"]
    (tmp_path / "example.py").write_text(examples("streaming.md", "python")[0])
    assert "'status': 'scored'" in shell("python example.py", SPEAKSCORE_API_KEY=service.key)


def test_the_page_on_callbacks(shell, service, tmp_path):
    (tmp_path / "receiver.py").write_text(examples("callbacks.md", "python")[0])
    port = str(free_port())
    [sent] = replies(shell(examples("callbacks.md", "sh")[0].replace("9000", port)))
    query = {"subject": sent["id"], "state": "delivered"}
    assert eventually(lambda: ok(service.client.get("/v1/callbacks", params=query))["items"])
    forged = service.client.post(f"http://127.0.0.1:{port}/scores", json=sent)
    assert forged.status_code == 401


def test_the_page_on_tests(shell, service):
    start, turn, collect = examples("tests.md", "sh")
    test = replies(shell(start))[0]["id"]
    shell(turn, TEST=test)
    assert ok(service.client.get(f"/v1/tests/{test}?wait=60"))["turns"][0]["state"] == "scored"
    answer = ok(service.client.post("/v1/responses", files={"audio": SAMPLE.read_bytes()}), 202)["id"]
    assert replies(shell(collect, ID=answer))[0]["decision"]["passed"]
    for form in examples("tests.md", "json"):
        ok(service.client.put("/v1/forms/example", json=json.loads(form)))


def test_the_pages_on_integrity_and_rating(shell, service, tmp_path):
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts" / "essay.txt").write_text(
        "Last summer my whole family took the early train to a small village beside a quiet lake."
    )
    shell(*examples("integrity.md", "sh"))
    ok(service.client.get("/v1/texts/essay"))
    for speaker in ("first", "copier"):
        files = {"audio": (ANSWERS / "umbrella.opus").read_bytes()}
        ok(service.client.post("/v1/responses?wait=60", data={"speaker": speaker}, files=files), 202)
    assert replies(shell(*examples("rating.md", "sh")))[0]["why"] == "flagged"


def test_the_assessment_leads_quick_start(shell, service, tmp_path):
    give, add_rater, learn = examples("start-assessment.md", "sh")
    (tmp_path / "bank.yaml").write_text(examples("items.md", "yaml")[0])
    assert "/take#" in shell(give, add_rater)
    for number in range(20):
        name, mark = (("saturday", 4), ("thirsty", 8))[number % 2]
        files = {"audio": (ANSWERS / f"{name}.opus").read_bytes()}
        sent = ok(service.client.post("/v1/responses?wait=60", data={"speaker": number}, files=files), 202)
        rating = {"rater": "Ann Lee", "scores": {"overall": mark}}
        ok(service.client.post(f"/v1/responses/{sent['id']}/ratings", json=rating), 201)
    assert re.search(r"own@\w+ .*shadow", shell(learn, "speakscore models list"))
