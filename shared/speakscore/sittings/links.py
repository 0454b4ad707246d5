"""The link that a candidate opens."""

from speakscore.settings.links import LinkSettings


def candidate_link(own_url: str, token: str) -> str:
    """A browser never sends the fragment, so the token stays out of access logs and `Referer` headers."""
    return f"{(LinkSettings().public_url or own_url).rstrip('/')}/take#{token}"
