"""Settings of the store, the queues and the API."""

from pathlib import Path
from typing import Literal, TypeVar, overload
from urllib.parse import parse_qs

from platformdirs import user_data_path
from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from speakscore.errors import SpeakscoreError

PREFIX = "SPEAKSCORE_"
_URL_PREFIXES = {
    "broker_url": ("redis://", "rediss://"),
    "database_url": (
        "postgresql://",
        "postgres://",
        "postgresql+psycopg://",
        "postgres+psycopg://",
        "sqlite:///",
    ),
    "storage_url": ("s3://", "/", "file:///"),
}


class SettingsGroup(BaseSettings):
    """Settings of one part of the service, from the environment."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, hide_input_in_errors=True)


Loaded = TypeVar("Loaded", bound=SettingsGroup)


class Settings(SettingsGroup):
    data_dir: Path = user_data_path("speakscore")
    api_key: SecretStr | None = None
    webhook_secret: SecretStr | None = None
    broker_url: str | None = Field(None, repr=False)
    database_url: str | None = Field(None, repr=False)
    storage_url: str | None = None

    rate_limit_per_s: PositiveFloat = 200
    max_backlog: PositiveInt = 100_000
    max_streams: PositiveInt = 2000
    stream_idle_s: float = Field(120, gt=0, le=900)
    min_free_mb: NonNegativeInt = 100
    retention_days: float | None = Field(None, gt=0, le=36_500)

    lease_s: PositiveFloat = 20
    max_attempts: PositiveInt = 5
    time_limit_s: PositiveInt = 900

    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @property
    def embedded_database(self) -> Path:
        return self.data_dir / "speakscore.db"

    @field_validator("api_key")
    @classmethod
    def _no_placeholder(cls, key: SecretStr | None) -> SecretStr | None:
        if key and not any(map(str.isalnum, key.get_secret_value())):
            raise ValueError("it has no letter or digit. `openssl rand -hex 24` makes a key")
        return key

    @field_validator("broker_url", "database_url", "storage_url")
    @classmethod
    def _known_kind(cls, url: str | None, info: ValidationInfo) -> str | None:
        prefixes = _URL_PREFIXES[info.field_name or ""]
        if url and (not url.startswith(prefixes) or url in ("sqlite:///", "s3://")):
            raise ValueError(f"it must begin with {' or '.join(prefixes)} and go on to name the place")
        return url

    @field_validator("broker_url")
    @classmethod
    def _known_verification(cls, url: str | None) -> str | None:
        """Refuse a misspelt `ssl_cert_reqs`, which Kombu would take for `none`."""
        given = parse_qs((url or "").partition("?")[2]).get("ssl_cert_reqs", [])
        if not set(given) <= {"required", "optional", "none", "CERT_REQUIRED", "CERT_OPTIONAL", "CERT_NONE"}:
            raise ValueError("its ssl_cert_reqs must be `required`, `optional` or `none`")
        return url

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
def load_settings(kind: type[Loaded]) -> Loaded: ...
def load_settings(kind: type[SettingsGroup] = Settings) -> SettingsGroup:
    """Load a settings group from the environment. An error names the variable at fault."""
    try:
        return kind()
    except ValidationError as error:
        faults = (
            f"{PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg'].removeprefix('Value error, ')}."
            for fault in error.errors()
        )
        raise SpeakscoreError(" ".join(faults)) from None
