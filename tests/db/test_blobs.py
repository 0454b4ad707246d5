"""Erasure on a real S3 server, behind a proxy that refuses some requests as other stores do."""

import threading
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from speakscore.errors import Unavailable
from speakscore.responses import erasure
from speakscore.responses.queries import audio_key
from tests.support import compose
from tests.support.cluster import SeaweedServer
from tests.support.service import open_store
from tests.support.stored import submit
from tests.support.tools import need


class Proxy(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if status := self.server.refused.get(self.command):
            return self.send_error(status)
        with closing(HTTPConnection("127.0.0.1", self.server.s3_port)) as s3:
            s3.request(self.command, self.path, body, dict(self.headers))
            reply = s3.getresponse()
            self.send_response_only(reply.status)
            for header in reply.getheaders():
                self.send_header(*header)
            self.send_header("Connection", "close")
            self.end_headers()
            return self.wfile.write(reply.read())

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay


@pytest.fixture
def proxy(tmp_path, monkeypatch):
    services = compose.services(compose.new_env(tmp_path))
    with (
        SeaweedServer(need("weed"), services["s3"]) as s3,
        ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server,
    ):
        s3.make_bucket(services["bucket"])
        server.s3_port, server.refused = s3.port, {}
        variables = services["s3"]["environment"] | {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.server_port}"
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


def test_erasure_needs_no_bulk_delete_and_a_store_that_cannot_delete_is_unhealthy(store, proxy):
    with closing(open_store(store.settings.data_dir, storage_url="s3://speakscore")) as on_s3:
        erased = submit(on_s3)
        proxy.refused = {"POST": 501}
        erasure.erase(on_s3, "default", erased)
        assert not on_s3.blobs.holds(audio_key("default", erased))

        proxy.refused = {"DELETE": 404}  # as some answer for a key that is already gone
        erasure.check(on_s3)
        proxy.refused = {"DELETE": 403}
        with pytest.raises(Unavailable, match="cannot be erased"):
            erasure.check(on_s3)
