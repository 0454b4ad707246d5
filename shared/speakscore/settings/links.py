"""Settings of the links that candidates open."""

from speakscore.settings import SettingsGroup


class LinkSettings(SettingsGroup):
    public_url: str | None = None  # the service's address as candidates reach it
