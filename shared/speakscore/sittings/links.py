"""The link that a candidate opens."""

from pathlib import Path

from speakscore.settings import Settings
from speakscore.settings.links import LinkSettings


def _served_url_file(settings: Settings) -> Path:
    return settings.data_dir / "url"


def note_served_url(settings: Settings, url: str) -> None:
    """Keep the address at which an embedded store is served, for the links that other commands print."""
    if settings.database_url is None:
        _served_url_file(settings).write_text(url, "utf-8")


def served_url(settings: Settings) -> str | None:
    """Return the address at which an embedded store was last served."""
    path = _served_url_file(settings)
    return path.read_text("utf-8") if settings.database_url is None and path.exists() else None


def candidate_link(service_url: str, token: str) -> str:
    """Build a candidate's link.

    The token is in the fragment, which a browser never sends, so it stays out of access logs and `Referer`
    headers.
    """
    return f"{(LinkSettings().public_url or service_url).rstrip('/')}/take#{token}"
