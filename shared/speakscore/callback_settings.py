"""Settings of callback delivery."""

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class CallbackSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SPEAKSCORE_", env_ignore_empty=True)

    callback_allowed_hosts: str = ""
    callback_timeout_s: float = Field(15, gt=0, le=300)
    callback_retry_hours: float = Field(72, gt=0)
