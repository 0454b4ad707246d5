"""The Python examples of docs/callbacks.md and docs/client.md."""

import re
import threading
from datetime import UTC, datetime

from fastapi.testclient import TestClient

from speakscore.callbacks.sender import signed_headers
from speakscore.ingest.app import create_app
from speakscore.responses import jobs
from speakscore.runtime.bundle_check import check_bundle
from speakscore.tenants.signing import new_secret
from tests.support.live_api import live_api
from tests.support.paths import DOCS
from tests.support.servers import eventually
from tests.support.service import KEY
from tests.support.stored import finish, result_of, scored, submit


def run_example(page: str) -> dict:
    [code] = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    exec(code, names := {})
    return names


def test_the_receiver_keeps_the_latest_revision_and_refuses_another_signature(store, monkeypatch):
    monkeypatch.setenv("WEBHOOK_SECRET", secret := new_secret())
    example = run_example("callbacks.md")
    submit(store)
    result = result_of(store, finish(store))

    def post(revision: int, signed_with: str) -> int:
        body = result.model_copy(update={"revision": revision}).model_dump_json().encode()
        headers = signed_headers("evt_1", body, [signed_with], datetime.now(UTC))
        return TestClient(example["app"]).post("/scores", content=body, headers=headers).status_code

    assert [post(2, secret), post(1, secret), post(3, new_secret())] == [204, 204, 401]
    assert example["latest"][result.id].revision == 2


def test_the_client_prints_a_score(store, monkeypatch, capsys):
    def waiting() -> list[str]:
        with store.read() as conn:
            return jobs.due_queues(conn)

    threading.Thread(target=lambda: eventually(waiting) and finish(store, scored(6.5)), daemon=True).start()
    with live_api(create_app(store, check_bundle)) as url:
        monkeypatch.setenv("SPEAKSCORE_URL", url)
        monkeypatch.setenv("SPEAKSCORE_API_KEY", KEY)
        run_example("client.md")
    assert capsys.readouterr().out == "6.5\n"
