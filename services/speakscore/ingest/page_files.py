"""The files of the console and of the candidate's page."""

from pathlib import Path

_INGEST = Path(__file__).parent


def page_files(folder: str) -> dict[str, Path]:
    """Map names to a page's own files, and to the recorder's, which both pages use."""
    return {path.name: path for name in ("recorder", folder) for path in (_INGEST / name).iterdir()}
