"""Settings of the store, the queues and the API."""

from pathlib import Path
from typing import Literal, TypeVar, overload

from platformdirs import user_data_path
from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from speakscore.errors import SpeakscoreError

PREFIX = "SPEAKSCORE_"

Area = TypeVar("Area", bound=BaseSettings)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, hide_input_in_errors=True)

    data_dir: Path = user_data_path("speakscore")
    api_key: SecretStr | None = None
    webhook_secret: SecretStr | None = None
    broker_url: str | None = Field(None, pattern=r"^rediss?://", repr=False)
    database_url: str | None = Field(None, pattern=r"^(sqlite:///.|postgres(ql)?(\+psycopg)?://)", repr=False)
    storage_url: str | None = Field(None, pattern=r"^(s3://.|file:///|/)")

    rate_limit_per_s: PositiveFloat = 200
    max_backlog: PositiveInt = 100_000
    min_free_mb: NonNegativeInt = 100
    retention_days: float | None = Field(None, gt=0, le=36_500)

    lease_s: PositiveFloat = 20
    max_attempts: PositiveInt = 5
    time_limit_s: PositiveInt = 900

    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()

    @field_validator("log_level", mode="before")
    @classmethod
    def _any_case(cls, level: str) -> str:
        return level.lower()


@overload
def load_settings() -> Settings: ...
@overload
def load_settings(kind: type[Area]) -> Area: ...
def load_settings(kind: type[BaseSettings] = Settings) -> BaseSettings:
    """From the environment, with an error that names the variable."""
    try:
        return kind()
    except ValidationError as error:
        faults = (f"{PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}." for fault in error.errors())
        raise SpeakscoreError(" ".join(faults)) from None
