"""Libraries that an installation may lack, because they cannot be installed from wheels everywhere."""

from functools import cache
from importlib.util import find_spec

from speakscore.errors import SpeakscoreError

_REMEDIES = {
    "pocketsphinx": (
        "It has no wheel for this Python. Use Python 3.11 or 3.13, or install a C compiler and run in the "
        "clone: pip install '.[sphinx]'"
    ),
    "vosk": "In the clone, run: pip install '.[vosk]'",
}


class MissingLibraryError(SpeakscoreError):
    pass


@cache
def is_installed(library: str) -> bool:
    return find_spec(library) is not None


def require(library: str, needed_by: str) -> None:
    """Raise, with the way to install it, if the library is missing. `needed_by` starts the message."""
    if not is_installed(library):
        raise MissingLibraryError(
            f"{needed_by} needs {library}, which is not installed. {_REMEDIES[library]}"
        )
