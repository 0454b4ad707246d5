"""Every name here resolves, through an injected resolver, to this test's own loopback server."""

import asyncio
import socket
import ssl
import threading
from ipaddress import ip_address

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from speakscore.callbacks.sender import Reply, Sender
from speakscore.webhooks.urls import Guard
from tests.support.receiver import Receiver
from tests.support.servers import self_signed

OLD, NEW, OTHER = (f"whsec_{letter * 32}" for letter in "abc")
BODY = '{"text": "こんにちは"}'.encode()


async def to_loopback(_host):
    return [ip_address("127.0.0.1")]


def send(url, allowed="hooks.test", resolve=to_loopback, timeout_s=30, **options) -> Reply:
    sender = Sender(Guard.allowing(allowed), timeout_s, resolve, **options)
    return asyncio.run(sender.send(url, "evt_1", BODY, [NEW, OLD]))


def test_the_reference_library_verifies_the_request_with_each_secret_in_force():
    with Receiver() as receiver:
        assert send(f"http://hooks.test:{receiver.server_port}/a%20b?c=d").delivered
    [request] = receiver.requests
    assert (request.path, request.headers["host"]) == ("/a%20b?c=d", f"hooks.test:{receiver.server_port}")
    assert request.headers["webhook-id"] == "evt_1"
    for secret in (OLD, NEW):
        assert Webhook(secret).verify(request.body, request.headers) == {"text": "こんにちは"}
    with pytest.raises(WebhookVerificationError):
        Webhook(OTHER).verify(request.body, request.headers)


def test_a_name_that_resolves_to_an_unlisted_private_address_gets_no_request():
    with Receiver() as receiver:
        reply = send(f"http://hooks.test:{receiver.server_port}/", allowed="")
    assert "not a public address" in reply.error
    assert receiver.requests == []


def test_a_name_is_resolved_once_for_each_send_and_checked_each_time():
    answers = [[ip_address("127.0.0.2")], [ip_address("127.0.0.1")]]

    async def moving(_host):
        return answers.pop()

    with Receiver() as receiver:
        url = f"http://hooks.test:{receiver.server_port}/"
        assert send(url, "127.0.0.1", moving).delivered
        assert "not a public address" in send(url, "127.0.0.1", moving).error
    assert len(receiver.requests) == 1


def test_the_next_address_is_tried_when_one_refuses_the_connection():
    async def two(_host):
        return [ip_address("127.0.0.2"), ip_address("127.0.0.1")]

    with Receiver() as receiver, socket.socket() as not_listening:
        not_listening.bind(("127.0.0.2", receiver.server_port))
        assert send(f"http://hooks.test:{receiver.server_port}/", resolve=two).delivered


def test_neither_a_redirect_nor_a_proxy_variable_moves_the_request(monkeypatch):
    with Receiver() as elsewhere, Receiver(lambda _: (307, {"location": elsewhere.url})) as receiver:
        monkeypatch.setenv("http_proxy", elsewhere.url)
        monkeypatch.setenv("no_proxy", "")
        reply = send(receiver.url, "127.0.0.1")
    assert (reply.status, reply.delivered, elsewhere.requests) == (307, False, [])


def test_a_silent_receiver_times_out():
    release = threading.Event()
    with Receiver(lambda _: (release.wait(30), (204, {}))[1]) as receiver:
        reply = send(receiver.url, "127.0.0.1", timeout_s=0.2)
        release.set()
    assert reply == Reply(error="no reply within 0.2 s")


def test_a_status_counts_even_if_the_body_is_cut_short():
    with Receiver(lambda _: (200, {"content-length": "1000"})) as receiver:
        assert send(receiver.url, "127.0.0.1").delivered


def test_a_name_that_does_not_resolve_is_a_failed_try():
    async def unknown(_host):
        raise socket.gaierror("Name or service not known")

    assert "did not resolve" in send("http://hooks.test/", resolve=unknown).error


def test_the_certificate_is_checked_against_the_name_not_the_address(tmp_path):
    certificate, key = self_signed(tmp_path, "hooks.test")
    serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    serving.load_cert_chain(certificate, key)
    trusting = ssl.create_default_context(cafile=certificate)

    with Receiver(tls=serving) as receiver:
        port = receiver.server_port
        assert send(f"https://hooks.test:{port}/", tls=trusting).delivered
        assert "mismatch" in send(f"https://other.test:{port}/", "other.test", tls=trusting).error
        assert "CERTIFICATE_VERIFY_FAILED" in send(f"https://hooks.test:{port}/").error
    assert len(receiver.requests) == 1
