"""The link that a candidate opens."""

from speakscore.settings.links import LinkSettings


def candidate_link(service_url: str, token: str) -> str:
    """Build a candidate's link.

    The token is in the fragment, which a browser never sends, so it stays out of access logs and `Referer`
    headers.
    """
    return f"{(LinkSettings().public_url or service_url).rstrip('/')}/take#{token}"
