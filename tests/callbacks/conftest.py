import pytest


@pytest.fixture(autouse=True)
def loopback_may_receive(monkeypatch):
    monkeypatch.setenv("SPEAKSCORE_CALLBACK_ALLOWED_HOSTS", "127.0.0.1")
