"""Settings of callback delivery."""

from pydantic import Field

from speakscore.settings import SettingsGroup


class CallbackSettings(SettingsGroup):
    callback_allowed_hosts: str = ""
    callback_timeout_s: float = Field(15, gt=0, le=300)
    callback_retry_hours: float = Field(72, gt=0)
