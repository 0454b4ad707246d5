from contextlib import closing

import pytest

from speakscore.errors import SpeakscoreError, Unavailable
from speakscore.queues.broker import Broker
from speakscore.settings import Settings, load_settings
from tests.support.servers import TlsRedisServer, eventually


@pytest.fixture(scope="module")
def redis():
    with TlsRedisServer() as server:
        yield server


def check(url):
    Broker(Settings(broker_url=url)).check()


def test_the_certificate_and_its_name_are_verified(redis):
    trusting = f"?ssl_ca_certs={redis.certificate}"
    check(f"rediss://localhost:{redis.tls_port}/0{trusting}")
    with pytest.raises(Unavailable, match="CERTIFICATE_VERIFY_FAILED"):
        check(f"rediss://localhost:{redis.tls_port}/0")
    with pytest.raises(Unavailable, match="mismatch"):
        check(f"rediss://127.0.0.1:{redis.tls_port}/0{trusting}")


def test_only_a_correctly_spelt_option_turns_verification_off(redis, monkeypatch):
    url = f"rediss://localhost:{redis.tls_port}/0?ssl_cert_reqs="
    check(f"{url}none")
    monkeypatch.setenv("SPEAKSCORE_BROKER_URL", f"{url}REQUIRED")
    with pytest.raises(SpeakscoreError, match="ssl_cert_reqs"):
        load_settings()


@pytest.mark.parametrize("name", ["BROKER_URL", "BROKER_WRITE_URL", "CONFIG_MODULE", "LOADER"])
def test_another_applications_celery_variables_are_ignored(redis, monkeypatch, name):
    monkeypatch.setenv(f"CELERY_{name}", redis.url.replace("/0", "/1") if "URL" in name else "absent.Name")
    with closing(Broker(Settings(broker_url=redis.url))) as broker, redis.client() as client:
        broker.wake(name)
        eventually(lambda: client.llen(name), timeout_s=20)
