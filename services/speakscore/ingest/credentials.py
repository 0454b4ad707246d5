"""Where a request carries its key or token."""

from starlette.datastructures import Headers
from starlette.types import Scope

# A browser cannot set a WebSocket's headers, and an address ends up in logs. So it offers this subprotocol,
# and its token as a second one.
SUBPROTOCOL = "speakscore"


def credential(scope: Scope) -> str:
    """Return the request's key or token, or an empty string."""
    scheme, _, key = Headers(scope=scope).get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return key.strip()
    return next((offered for offered in scope.get("subprotocols", ()) if offered != SUBPROTOCOL), "")
