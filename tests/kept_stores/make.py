"""Keep a small data folder of this release, for every later one to open: `python -m tests.kept_stores.make`.

Run it once for each release. A released one is never made again.
"""

import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

from speakscore.packing import pack
from speakscore.records import Recognition, Task, Word
from speakscore.store import bundles, jobs, ratings
from tests.service import new_tenant, open_store
from tests.stored import add_bundle, failed, finish, scored, submit, wav

RETRIED = {
    "audio": wav(1),
    "task": Task(text="Good morning."),
    "metadata": {"seat": 4},
    "idempotency_key": "k",
}


def fill(folder: Path, scratch: Path) -> None:
    store = open_store(folder)
    (folder / "acme_authorization").write_text(new_tenant(store, "acme")["Authorization"])
    add_bundle(store, scratch, "live", "acme", weight=3)
    settled = submit(store, "acme", callback_url="https://platform.example/hook", speaker="settled")
    finish(store, scored(4.0, needs_review=True))
    ratings.rate(store, "acme", settled, ratings.Rating("chief", {"overall": 6}, final=True))
    submit(store, "acme", speaker="failed")
    finish(store, failed())
    submit(store, "acme", speaker="recognised")
    with store.write() as conn:
        lease = jobs.claim(conn, jobs.due_queues(conn)[0], 60)
        jobs.advance(conn, lease, pack(Recognition(text="kept", words=(Word("kept", 0.0, 0.1),))))
    submit(store, "acme", speaker="queued", **RETRIED)
    store.close()
    shutil.rmtree(folder / "queues")


if __name__ == "__main__":
    # The shipped bundles would make it megabytes.
    with tempfile.TemporaryDirectory() as scratch, patch.object(bundles, "this_release", dict):
        fill(Path(scratch) / "data", Path(scratch))
        shutil.make_archive(str(Path(__file__).parent / version("speakscore")), "zip", Path(scratch) / "data")
