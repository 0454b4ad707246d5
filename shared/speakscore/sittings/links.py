"""The link that a candidate opens."""

from contextlib import suppress
from pathlib import Path

from speakscore.settings import Settings
from speakscore.settings.links import LinkSettings


def _served_url_file(settings: Settings) -> Path:
    return settings.data_dir / "url"


def note_served_url(settings: Settings, url: str) -> None:
    """Keep the address at which the API is served, for the links that other commands print."""
    with suppress(OSError):  # a cluster's API may have no data folder
        _served_url_file(settings).write_text(url, "utf-8")


def served_url(settings: Settings) -> str | None:
    """Return the address at which the API was last served from this data folder."""
    path = _served_url_file(settings)
    return path.read_text("utf-8") if path.exists() else None


def candidate_link(service_url: str, token: str) -> str:
    """Build a candidate's link.

    The token is in the fragment, which a browser never sends, so it stays out of access logs and `Referer`
    headers.
    """
    return f"{(LinkSettings().public_url or service_url).rstrip('/')}/take#{token}"
