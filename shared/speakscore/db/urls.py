"""Parses the database's URL, which may list several hosts as libpq allows."""

import re
from urllib.parse import urlsplit

from sqlalchemy import URL, exc, make_url

from speakscore.errors import SpeakscoreError

_SEVERAL_HOSTS = re.compile(r"(postgres[^:]*://(?:[^?]*@)?)([^/?@]*,[^/?@]*)((?:[/?][^@]*)?)")
_DEFAULT_PORT = 5432


def parse(address: str) -> URL:
    """Return SQLAlchemy's form of the URL, which has several hosts and their ports in the query."""
    try:
        if not (parts := _SEVERAL_HOSTS.fullmatch(address)):
            return make_url(address)
        hosts = [urlsplit(f"//{host}") for host in parts[2].split(",")]
        return make_url(parts[1] + parts[3]).update_query_dict(
            {
                "host": ",".join(host.hostname or "" for host in hosts),
                "port": ",".join(str(host.port or _DEFAULT_PORT) for host in hosts),
            }
        )
    except (ValueError, exc.ArgumentError):  # whose message could quote the password
        raise SpeakscoreError(
            "SPEAKSCORE_DATABASE_URL is not of the form postgresql://user:password@host:port,host:port/name."
        ) from None


def has_several_hosts(url: URL) -> bool:
    return "," in ",".join(url.normalized_query.get("host", ()))
