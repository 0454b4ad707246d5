"""The example bank on a real service, with real models and synthesised answers."""

import os
import re
import subprocess
from json import loads

import pytest

from speakscore.client import verify_callback
from speakscore.sample import SAMPLE
from speakscore.tenants.signing import new_secret
from tests.support.banks import ANSWERS, BLANK, PATIENCE_MS, microphone_file, ok, pass_microphone_check
from tests.support.browser import chromium
from tests.support.manual import examples
from tests.support.receiver import Receiver
from tests.support.servers import eventually
from tests.support.service import SPEAKSCORE, environment, serving

SECRET = new_secret()


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    settings = {"callback_allowed_hosts": "127.0.0.1", "webhook_secret": SECRET}
    with serving(tmp_path_factory.mktemp("served"), **settings) as running:
        for kind in ("yaml", "csv"):
            ok(
                running.client.post(
                    "/v1/items", files={"file": (f"bank.{kind}", examples("items.md", kind)[0].encode())}
                )
            )
        yield running


def test_all_five_kinds_are_marked_and_the_report_comes_by_callback(service):
    api, marks = service.client, {}
    with Receiver() as receiver:
        test = ok(api.post("/v1/tests", json={"form": "placement", "callback_url": receiver.url}), 201)["id"]
        for recording in (
            SAMPLE,
            *(ANSWERS / f"{name}.opus" for name in ("thirsty", "saturday", "umbrella", "weekend")),
        ):
            turn = ok(api.post(f"/v1/tests/{test}/next"))["turn"]
            files = {"audio": recording.read_bytes()}
            ok(api.post(f"/v1/tests/{test}/answers?wait=300", data={"turn": turn}, files=files), 202)
        eventually(lambda: receiver.requests)
    [sent] = receiver.requests
    report = verify_callback(sent.body, sent.headers, SECRET)
    assert report.model_dump(mode="json") == ok(api.get(f"/v1/tests/{test}"))
    for turn in sent.result["turns"]:
        assert turn["state"] == "scored", turn
        marks[turn["item_id"]] = ok(api.get(f"/v1/responses/{turn['response_id']}"))["item"]

    assert marks["autumn"]["completeness"] == 1
    assert marks["thirsty"]["correct"]
    assert marks["days"]["accepted"] == "Saturday"
    assert (marks["umbrella"]["words_missing"], marks["umbrella"]["category"]) == ([], 2)
    assert marks["weekend"]["words_used"] == ["family", "relax"]
    assert marks["weekend"]["relevance"] > 0.3
    assert sent.result["total"]["value"] > 60


@pytest.mark.parametrize(("accepted", "filling"), [(["Monday", "Saturday"], 1), (["Sunday"], None)])
def test_one_word_is_an_attempt_and_its_sounds_are_checked(service, accepted, filling):
    ok(service.client.put("/v1/items/day", json=BLANK | {"accepted": accepted}))
    files = {"audio": (ANSWERS / "saturday.opus").read_bytes()}
    result = service.client.post("/v1/responses?wait=300", data={"item_id": "day"}, files=files).json()
    assert (result["status"], result["filling"]) == ("scored", filling)
    assert result["item"]["correct"] == (filling is not None)
    assert "saturday" in result["transcript"]["text"].lower()  # whatever the key says


def test_an_answer_recorded_in_the_browser_is_marked(service, tmp_path):
    day = ok(service.client.get("/v1/items/days"))
    timed = {name: day[name] for name in ("kind", "text", "accepted")} | {"preparation_s": 0, "answer_s": 4}
    ok(service.client.put("/v1/items/timed", json=timed))
    ok(service.client.put("/v1/forms/one", json={"mode": "fixed", "items": ["timed"]}))
    env = os.environ | {"URL": service.url, "KEY": service.key, "no_proxy": "*"}
    command = examples("tests.md", "sh")[0].replace("placement", "one")
    invitation = loads(subprocess.run(["sh", "-c", command], env=env, capture_output=True, check=True).stdout)

    with chromium(microphone=microphone_file(tmp_path)) as browser:
        page = browser.new_page()
        page.goto(invitation["link"])
        pass_microphone_check(page)
        page.get_by_text("You have finished").wait_for(timeout=5 * PATIENCE_MS)
        assert page.locator("#figure").text_content() == "100.0"


def test_the_printed_link_opens_the_demonstration(service):
    token = re.search(rf"{service.url}/take#(\S+)", service.output.read_text())[1]
    step = ok(service.client.post("/take/api/next", headers={"Authorization": f"Bearer {token}"}))
    assert (step["title"], step["status"]) == ("Demonstration speaking test", "answering")


def test_a_link_from_the_command_line_has_the_port_being_served(service):
    env = environment(service.output.with_name("data"))
    printed = subprocess.check_output([*SPEAKSCORE, "tests", "start", "placement"], env=env, text=True)
    assert printed.split()[1].startswith(f"{service.url}/take#")
