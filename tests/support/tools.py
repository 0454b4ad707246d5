"""Programs that some tests need and `make test` does not install."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support.paths import ROOT

_ALSO_IN = [ROOT / ".tools" / "bin", *Path("/usr/lib/postgresql").glob("*/bin")]


def find(name: str) -> str | None:
    return shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, _ALSO_IN)]))


def need(*names: str) -> str:
    """The first that is installed. Without any the test is skipped, but in CI, where it fails."""
    if (program := next(filter(None, map(find, names)), None)) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed; see .ci/run")
    return program
