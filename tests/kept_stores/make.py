"""Keep a data folder of this release, for every later one to open: `python -m tests.kept_stores.make`.

Its answers go through the real stages. Run it once for each release. A released one is never made again.
"""

import io
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

import av

from speakscore.models import archives
from speakscore.models import queries as bundles
from speakscore.ratings import queries as ratings
from speakscore.records import Task
from speakscore.responses import jobs
from speakscore.responses.store import Store
from speakscore.runtime import stages
from speakscore.runtime.bundle_check import check_bundle
from speakscore.runtime.runner import Runner
from speakscore.sample import SAMPLE, SAMPLE_TEXT
from speakscore.workflow import rating
from tests.scoring.kept_bundles.make import FOLDER as KEPT_BUNDLES
from tests.support.service import new_tenant, open_store
from tests.support.stored import failed, finish, submit, wav

READING = Task(text=SAMPLE_TEXT)
RETRIED = {"task": READING, "speaker": "queued", "metadata": {"seat": 4}, "idempotency_key": "k"}


def run_stages(store: Store, count: int = len(jobs.STAGES)) -> None:
    """Take every waiting answer through the first `count` stages."""
    for make in (stages.asr_worker, stages.features_worker, stages.scoring_worker)[:count]:
        worker = make()
        runner = Runner(store, worker.function)
        while any(map(runner.run_next, worker.queues)):
            pass


def _small_sample() -> bytes:
    buffer = io.BytesIO()
    with av.open(SAMPLE) as source, av.open(buffer, "w", "ogg") as target:
        stream = target.add_stream("libopus", rate=16_000, layout="mono", bit_rate=24_000)
        for frame in (*source.decode(audio=0), None):
            target.mux(stream.encode(frame))
    return buffer.getvalue()


def fill(folder: Path) -> None:
    store, audio = open_store(folder), _small_sample()
    (folder / "acme_authorization").write_text(new_tenant(store, "acme")["Authorization"])
    tenant_model = bundles.add(
        store, "acme", archives.archive(KEPT_BUNDLES / "1-regression"), check_bundle
    ).reference

    def send(speaker: str, **fields) -> str:
        return submit(store, "acme", **{"audio": audio, "task": READING, "speaker": speaker} | fields)

    settled = send("settled", callback_url="https://platform.example/hook")
    send("own model", model=tenant_model)
    send("silent", audio=wav(seconds=1))
    run_stages(store)
    rating.rate(store, "acme", settled, ratings.Rating("chief", {"overall": 6}, final=True))
    send("failed")
    finish(store, failed())
    send("measured")
    run_stages(store, 2)
    send("recognised")
    run_stages(store, 1)
    send(**RETRIED)
    store.close()
    for cache in ("queues", "bundles"):
        shutil.rmtree(folder / cache)


if __name__ == "__main__":
    only_en = {"en": bundles.this_release()["en"]}
    with tempfile.TemporaryDirectory() as scratch, patch.object(bundles, "this_release", lambda: only_en):
        fill(Path(scratch))
        shutil.make_archive(str(Path(__file__).parent / version("speakscore")), "zip", scratch)
