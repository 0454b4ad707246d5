from contextlib import contextmanager
from unittest.mock import patch

from speakscore.inference import cores


@contextmanager
def sharing(shared):
    """Count this process's threads in `shared` within the block, whatever cores the machine has."""
    with patch.object(cores, "_shared", []):
        cores.share(shared)
        yield
