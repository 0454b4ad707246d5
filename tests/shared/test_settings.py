from pathlib import Path

import pytest

from speakscore.errors import SpeakscoreError
from speakscore.settings import Settings, load_settings
from speakscore.speech_settings import SpeechSettings


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://me:hunter2@db/x"),
        ("BROKER_URL", "amqp://me:hunter2@mq"),
        ("RETENTION_DAYS", "0"),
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


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text()
    names = [*Settings.model_fields, *SpeechSettings.model_fields]
    assert [name for name in names if f"`SPEAKSCORE_{name.upper()}`" not in page] == []
