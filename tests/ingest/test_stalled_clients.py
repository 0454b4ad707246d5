import socket
import threading
import time
from contextlib import contextmanager, suppress

import httpx
import pytest

from speakscore.ingest.routes import export
from tests.support.live_api import live_api
from tests.support.servers import eventually
from tests.support.service import KEY
from tests.support.stored import submit, wav

TIMEOUT_S = 0.5
UPLOAD = (
    "POST /v1/responses HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {key}\r\n"
    "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: 100000\r\n\r\n--b\r\n"
)


@pytest.fixture
def url(api):
    with live_api(api.app, timeout_keep_alive=TIMEOUT_S) as url:
        yield url


@contextmanager
def sending(url, text):
    with socket.create_connection(("127.0.0.1", httpx.URL(url).port), timeout=30) as connection:
        connection.sendall(text.encode())
        yield connection


@pytest.mark.parametrize("text", ["", UPLOAD[:30], UPLOAD.format(key=KEY)], ids=["nothing", "head", "body"])
def test_a_request_that_stalls_is_closed(url, text):
    with sending(url, text) as connection, suppress(ConnectionResetError):
        assert connection.recv(1) == b""


@pytest.mark.parametrize("key", [KEY, "refused"])
def test_a_body_that_only_drips_is_closed(url, key):
    with sending(url, UPLOAD.format(key=key)) as connection, pytest.raises(ConnectionError):
        for _ in range(500):
            connection.sendall(b"x")
            time.sleep(0.05)


def test_a_slow_upload_and_a_long_wait_are_not_cut_short(url):
    request = httpx.Request("POST", url, files={"audio": wav(seconds=1)})

    def slowly(body):
        for start in range(0, len(body), 1500):
            yield body[start : start + 1500]
            time.sleep(TIMEOUT_S / 12)

    headers = {"Authorization": f"Bearer {KEY}", "Content-Type": request.headers["Content-Type"]}
    reply = httpx.post(
        f"{url}/v1/responses?wait=1",
        content=slowly(request.read()),
        headers=headers,
        trust_env=False,
        timeout=30,
    )
    assert reply.status_code == 202


def test_an_export_ends_when_its_client_hangs_up(store, url, monkeypatch):
    submit(store)
    row, began, ended = (
        next(export._results(store, "default", export.Filter())),
        threading.Event(),
        threading.Event(),
    )

    def endless(*_):
        try:
            while True:
                began.set()
                yield row
        finally:
            ended.set()

    monkeypatch.setattr(export, "_results", endless)
    with sending(url, f"GET /v1/export HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {KEY}\r\n\r\n"):
        eventually(began.is_set)
    eventually(ended.is_set, timeout_s=30)
