"""`speakscore serve`, with the real models, as a newcomer meets it."""

import json
import re
import signal
import socket
import subprocess

import psutil
import pytest

from speakscore.runtime.serving import default_asr_processes
from speakscore.sample import SAMPLE, SAMPLE_TEXT
from tests.support.servers import eventually, is_running
from tests.support.service import SPEAKSCORE, environment, serving
from tests.support.stored import wav
from tests.support.tools import need


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("serve with spaces")) as running:
        yield running


def family(service):
    return psutil.Process(service.process.pid).children(recursive=True)


def score(service, audio, **fields):
    return service.client.post("/v1/responses?wait=300", files={"audio": audio}, data=fields).json()


def test_the_curl_line_works_as_pasted_and_gives_the_score_of_the_score_command(service, tmp_path):
    need("curl")
    line = re.search(r"^curl .*", service.output.read_text(), re.MULTILINE)[0]
    env = environment(tmp_path) | {"no_proxy": "127.0.0.1"}
    result = json.loads(subprocess.check_output(line, shell=True, env=env))
    assert result["status"] == "scored", result
    assert set(result["scores"]) == {"overall", "pronunciation", "fluency", "prosody", "delivery"}

    command = [*SPEAKSCORE, "score", str(SAMPLE), "--text", SAMPLE_TEXT, "--json"]
    direct = json.loads(subprocess.check_output(command, env=env))
    for part in ("model", "scores", "transcript", "reading", "measures", "flags"):
        assert result[part] == direct[part]
    assert service.client.get(f"/v1/responses/{result['id']}/features").json()["measures"]["wpsec"] > 0


def test_it_listens_on_loopback_behind_a_key(service):
    assert service.url.startswith("http://127.0.0.1:")
    assert service.client.get("/v1/responses", headers={"Authorization": "none"}).status_code == 401
    assert f"{service.url}/console#key={service.key}" in service.output.read_text()
    assert service.client.get("/console").status_code == service.client.get("/readyz").status_code == 200


def test_silence_and_a_cut_off_file_end_unscorable(service):
    results = [score(service, audio) for audio in (wav(seconds=3), wav(seconds=6)[:50_000])]
    assert [(one["status"], one["reason"]["code"], one["scores"]) for one in results] == [
        ("unscorable", "no_speech", None),
        ("unscorable", "cut_off", None),
    ]


def test_logs_are_structured_and_hold_no_key_or_transcript(service):
    result = score(service, SAMPLE.read_bytes())

    def stages_logged():
        entries = [json.loads(line) for line in service.log.read_text().splitlines() if line.startswith("{")]
        return [entry.get("stage") for entry in entries if entry.get("id") == result["id"]]

    eventually(lambda: set(stages_logged()) == {None, "asr", "features", "scoring"})
    longest_word = max((word["text"].strip(".,") for word in result["transcript"]["words"]), key=len)
    assert service.key not in service.log.read_text()
    assert longest_word not in service.log.read_text()


def test_a_service_that_dies_is_started_again(service):
    next(child for child in family(service) if "api" in child.cmdline()).kill()
    assert eventually(lambda: "restarting a service" in service.log.read_text())
    assert service.client.get("/healthz").status_code == 200


def test_ctrl_c_leaves_no_process(service):
    processes = family(service)
    assert len(processes) >= 9
    service.process.send_signal(signal.SIGINT)
    assert service.process.wait(60) == 0
    assert not any(map(is_running, processes))


def test_no_child_outlives_a_killed_parent(tmp_path):
    with serving(tmp_path, api_key="chosen-by-the-operator") as service:
        eventually(lambda: len(family(service)) >= 9)
        processes = family(service)
        service.process.kill()
        eventually(lambda: not any(map(is_running, processes)))
    assert "chosen-by-the-operator" not in service.output.read_text() + service.log.read_text()


def test_a_port_in_use_is_a_plain_error(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [*SPEAKSCORE, "serve", "--port", str(taken.getsockname()[1])]
        ended = subprocess.run(command, env=environment(tmp_path), capture_output=True, text=True)
    assert ended.returncode == 1
    assert ended.stderr.startswith("Error: Cannot listen on 127.0.0.1")


@pytest.mark.parametrize(
    ("cores", "threads", "processes"), [(1, "", 1), (3, "", 3), (64, "", 8), (8, "4", 2), (2, "4", 1)]
)
def test_each_core_gets_an_asr_process_unless_threads_are_chosen(cores, threads, processes, monkeypatch):
    monkeypatch.setattr("speakscore.runtime.serving.core_count", lambda: cores)
    monkeypatch.setenv("SPEAKSCORE_THREADS", threads)
    assert default_asr_processes() == processes
