"""The link that a candidate opens."""

from speakscore.settings import Area


class LinkSettings(Area):
    public_url: str | None = None  # the service's address as candidates reach it


def candidate_link(own_url: str, token: str) -> str:
    """A browser never sends the fragment, so the token stays out of access logs and `Referer` headers."""
    return f"{(LinkSettings().public_url or own_url).rstrip('/')}/take#{token}"
