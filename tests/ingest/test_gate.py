"""Keys, limits and probes."""

import asyncio
import json
import re
import stat
from contextlib import closing

import pytest

from speakscore.audio import decoding
from speakscore.ingest.app import create_app
from speakscore.runtime.bundle_check import check_bundle
from speakscore.tenants import keys
from tests.support.service import KEY, client_for, new_tenant, open_store
from tests.support.stored import wav


def upload(api, **options):
    return api.post("/v1/responses", files={"audio": wav()}, **options)


def stream_to(store, headers):
    """Offers an endless upload. Returns the status, the problem, and the megabytes that were taken."""
    taken, sent = 0, []

    async def receive():
        nonlocal taken
        taken += 1
        head = (
            b'--b\r\nContent-Disposition: form-data; name="audio"; filename="a"\r\n\r\n'
            if taken == 1
            else b""
        )
        return {"type": "http.request", "body": head + bytes(2**20), "more_body": True}

    async def send(message):
        sent.append(message)

    headers = {"content-type": "multipart/form-data; boundary=b"} | headers
    scope = {"type": "http", "method": "POST", "path": "/v1/responses", "query_string": b""}
    scope["headers"] = [(name.encode(), value.encode()) for name, value in headers.items()]
    asyncio.run(create_app(store, check_bundle)(scope, receive, send))
    return sent[0]["status"], json.loads(sent[1]["body"])["code"], taken


def test_no_body_is_read_without_a_key_or_past_the_limit(store):
    key = {"authorization": f"Bearer {KEY}"}
    assert stream_to(store, {}) == (401, "unauthorised", 0)
    assert stream_to(store, key | {"content-length": str(10**9)}) == (413, "too_large", 0)
    assert stream_to(store, key) == (413, "too_large", decoding.MAX_BYTES // 2**20 + 1)


def test_every_route_under_v1_needs_a_key(api):
    paths = api.get("/openapi.json").json()["paths"]
    for path in (path for path in paths if path.startswith("/v1/")):
        for method, operation in paths[path].items():
            assert operation["security"] == [{"ApiKey": []}], path
            for sent in ("", "Bearer", "Bearer wrong", f"Basic {KEY}"):
                reply = api.request(method, re.sub("{.*?}", "x", path), headers={"Authorization": sent})
                assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer"), path


def test_the_key_made_on_the_first_run_is_private_and_lasts(tmp_path):
    with closing(open_store(tmp_path / "new", api_key=None)) as store:
        key = keys.default_key(store.settings)
        assert stat.S_IMODE(keys.default_key_path(store.settings).stat().st_mode) == 0o600
        assert stat.S_IMODE(store.settings.data_dir.stat().st_mode) == 0o700
        assert client_for(store, key).get("/v1/tenants").json() == ["default"]
        assert len(key) > 40


def test_the_operator_manages_tenants_and_keys_and_a_tenant_cannot(api, store):
    def status(key):
        return api.get("/v1/responses", headers={"Authorization": f"Bearer {key['key']}"}).status_code

    made = api.post("/v1/tenants", json={"name": "acme"}).json()
    first, tenant_headers = made["key"], {"Authorization": f"Bearer {made['key']['key']}"}
    assert made["webhook_secret"].startswith("whsec_")
    assert api.post("/v1/tenants", json={"name": "acme"}).status_code == 409
    assert api.post("/v1/tenants", json={"name": "../up"}).status_code == 422
    for path, item in api.get("/openapi.json").json()["paths"].items():
        for method in (method for method in item if "operator" in item[method].get("tags", ())):
            url = path.format(name="acme", key_id=first["id"])
            assert api.request(method, url, headers=tenant_headers, json={"name": "x"}).status_code == 403

    second = api.post(f"/v1/keys/{first['id']}/rotate").json()
    assert (status(first), status(second)) == (200, 200)
    third = api.post(f"/v1/keys/{second['id']}/rotate", params={"overlap_hours": 0}).json()
    assert api.delete(f"/v1/keys/{first['id']}").status_code == 204
    assert (status(first), status(second), status(third)) == (401, 401, 200)
    assert api.post(f"/v1/keys/{first['id']}/rotate").status_code == 404
    assert [key["id"] for key in api.get("/v1/tenants/acme/keys").json()] == [third["id"]]
    stored = b"".join(path.read_bytes() for path in store.settings.data_dir.glob("speakscore.db*"))
    assert third["id"].encode() in stored and third["key"].encode() not in stored


def test_the_rate_limit_is_each_tenants_own_and_spares_polling(store):
    store.settings.rate_limit_per_s = 0.01
    api, other = client_for(store), new_tenant(store, "other")
    address = upload(api).headers["location"]
    refused = upload(api)
    assert (refused.status_code, refused.json()["code"]) == (429, "rate_limited")
    assert 1 <= int(refused.headers["retry-after"]) <= 100
    assert (api.get(address).status_code, upload(api, headers=other).status_code) == (200, 202)


@pytest.mark.parametrize(
    ("setting", "value", "status", "code", "ready"),
    [("max_backlog", 1, 503, "backlog_full", 200), ("min_free_mb", 10**12, 507, "disk_full", 507)],
)
def test_a_full_service_says_when_to_come_back(api, store, setting, value, status, code, ready):
    address = upload(api).headers["location"]
    setattr(store.settings, setting, value)
    refused = upload(api)
    assert (refused.status_code, refused.json()["code"]) == (status, code)
    assert int(refused.headers["retry-after"]) > 0
    assert (api.get("/healthz").status_code, api.get("/readyz").status_code) == (200, ready)
    assert api.delete(address).status_code == 204


def test_the_frameworks_own_errors_are_problem_documents(api):
    replies = [
        api.get("/v1/nothing"),
        api.put("/v1/responses"),
        api.post("/v1/responses", content=b"x", headers={"content-type": "multipart/form-data"}),
        api.post("/v1/tenants", content=b"{", headers={"content-type": "application/json"}),
        api.get("/v1/responses/a%00b"),
    ]
    assert [reply.status_code for reply in replies] == [404, 405, 400, 422, 422]
    assert {reply.headers["content-type"] for reply in replies} == {"application/problem+json"}
    assert api.get("/docs", headers={"Authorization": ""}).status_code == 200
