"""The link that a candidate opens."""

from pydantic_settings import BaseSettings, SettingsConfigDict

from speakscore.settings import PREFIX


class LinkSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    public_url: str | None = None  # the service's address as candidates reach it


def candidate_link(own_url: str, token: str) -> str:
    """A browser never sends the fragment, so the token stays out of access logs and `Referer` headers."""
    return f"{(LinkSettings().public_url or own_url).rstrip('/')}/take#{token}"
