"""The public corpora, which are not part of the project. Tests that need them skip without them."""

import os
from pathlib import Path

import pytest

from tests.support.paths import ROOT

DATA = Path(os.environ.get("SPEAKSCORE_TEST_DATA", ROOT.parent / "shared" / "data"))

needs_corpus = pytest.mark.skipif(not DATA.is_dir(), reason=f"the public corpora are not at {DATA}")
