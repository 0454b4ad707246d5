import pytest

from speakscore.errors import SpeakscoreError
from speakscore.settings import load_settings, spelling


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://me:hunter2@db/x"),
        ("BROKER_URL", "amqp://me:hunter2@mq"),
        ("RETENTION_DAYS", "0"),
        ("STORAGE_URL", "hunter2/audio"),
        ("API_KEY", "..."),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not_shown(monkeypatch, name, value):
    monkeypatch.setenv(f"SPEAKSCORE_{name}", value)
    with pytest.raises(SpeakscoreError, match=f"^SPEAKSCORE_{name}: ") as raised:
        load_settings()
    assert "hunter2" not in str(raised.value)


def test_an_empty_variable_means_the_default(monkeypatch):
    monkeypatch.setenv("SPEAKSCORE_API_KEY", "")
    assert load_settings().api_key is None


def test_a_misspelt_setting_is_refused_and_those_of_kubernetes_are_not(monkeypatch):
    for name in ("PORT", "API_PORT", "API_SERVICE_HOST", "DATABASE_PORT", "BROKER_PORT", "URL", "TEST_DATA"):
        monkeypatch.setenv(f"SPEAKSCORE_{name}", "1")
    spelling.refuse_misspelt()
    monkeypatch.setenv("SPEAKSCORE_RETENTION_DAY", "30")
    with pytest.raises(SpeakscoreError, match="Is it SPEAKSCORE_RETENTION_DAYS"):
        spelling.refuse_misspelt()
