"""Schemathesis sends each operation valid and invalid requests, and holds the replies to the document.

No callbacks worker runs, so a generated `callback_url` is stored and never fetched.
Set SCHEMATHESIS_EXAMPLES for a longer search.
"""

import os
import tempfile
from contextlib import closing

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from speakscore.ingest.app import create_app
from speakscore.responses.store import Store
from speakscore.runtime.bundle_check import check_bundle
from speakscore.settings import Settings
from tests.support.banks import Taker, graded_pool, put_items
from tests.support.compared import SCRIPT
from tests.support.service import KEY, client_for, open_store
from tests.support.stored import add_bundle, finish, submit, wav

EXAMPLES = int(os.environ.get("SCHEMATHESIS_EXAMPLES", 4))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
    checks.negative_data_rejection,
]
with tempfile.TemporaryDirectory() as unused:
    DOCUMENT = create_app(
        Store(Settings(data_dir=unused, database_url=None, storage_url=None)), check_bundle
    ).openapi()
OPERATIONS = [(method, path) for path, methods in DOCUMENT["paths"].items() for method in methods]
# What is taken away comes last, so that the other operations find something to work on.
OPERATIONS.sort(key=lambda operation: operation[0] == "delete" or operation[1].endswith("retire"))


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """The schema, and for each path parameter a value that exists."""
    folder = tmp_path_factory.mktemp("openapi")
    with closing(open_store(folder / "data")) as store, client_for(store) as api:
        put_items(api, graded_pool(3))
        submit(store, callback_url="https://hooks.example/")
        existing = {
            "response_id": finish(store),
            "event_id": api.get("/v1/callbacks").json()["items"][0]["id"],
            "item_id": api.get("/v1/items").json()["items"][0]["id"],
            "test_id": Taker.start(api, store, {"mode": "fixed", "items": ["r01", "r02"]}).id,
            "form_id": "form",
            "text_id": api.put("/v1/texts/essay", json={"text": SCRIPT}).json()["id"],
            "speaker": "nobody",
            "media_id": api.post("/v1/media", files={"file": wav()}).json()["id"],
            "key_id": api.post("/v1/tenants/default/keys", json={}).json()["id"],
            "model": add_bundle(store, folder),
            "name": "default",
            "language": "en",
        }
        config = schemathesis.Config.from_dict({"generation": {"with-security-parameters": False}})
        yield schemathesis.openapi.from_asgi("/openapi.json", api.app, config=config), existing


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_replies_conform_to_the_document(service, method, path, monkeypatch):
    # Hypothesis also draws the constants of whatever source is loaded, so any edit would change the cases.
    monkeypatch.setattr(providers, "_get_local_constants", Constants)
    schema, existing = service
    operation = schema[path][method]
    known = {name: value for name, value in existing.items() if f"{{{name}}}" in path}
    described = DOCUMENT["paths"][path][method]
    takes_input = "requestBody" in described or len(described.get("parameters", [])) > len(known)
    cases = [operation.as_strategy(path_parameters=known)]
    if known:
        cases.append(operation.as_strategy())
    if takes_input:
        cases.append(operation.as_strategy(GenerationMode.NEGATIVE, path_parameters=known))

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.tuples(*cases))
    def conforms(drawn):
        for case in drawn:
            if isinstance(wait := case.query.get("wait"), int | float) and wait > 0:
                case.query["wait"] = 0.01
            case.call_and_validate(headers={"Authorization": f"Bearer {KEY}"}, checks=CHECKS)

    conforms()


def test_every_operation_says_what_it_does_what_it_returns_and_whether_it_needs_a_key():
    for method, path in OPERATIONS:
        operation = DOCUMENT["paths"][path][method]
        assert operation.get("description"), (method, path)
        assert bool(operation.get("security")) == path.startswith("/v1/"), (method, path)
        for status, reply in operation["responses"].items():
            untyped = reply.get("content", {}).get("application/json") == {"schema": {}}
            assert not untyped and (status == "204" or reply["content"]), (method, path, status)


def test_the_callback_is_described_as_a_result():
    body = DOCUMENT["webhooks"]["result"]["post"]["requestBody"]
    assert "Result" in body["content"]["application/json"]["schema"]["$ref"]
