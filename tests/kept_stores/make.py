"""Keep a data folder of this release, for every later one to open: `python -m tests.kept_stores.make NAME`.

It holds a trained bundle, an item bank, tests, ratings and answers in every state, made by the real stages,
and in `replies.json` what the API said of them. Run it once for each release. A released one is never made
again. It needs espeak-ng.
"""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import av
from fastapi.testclient import TestClient

from recipes import constructed
from speakscore.models import archives
from speakscore.models import queries as bundles
from speakscore.records import Task
from speakscore.responses import jobs, streams
from speakscore.responses.store import Store
from speakscore.responses.submission import Submission
from speakscore.runtime import stages
from speakscore.runtime.runner import Runner
from speakscore.sample import SAMPLE, SAMPLE_TEXT
from speakscore.workflow import streaming
from tests.kept_stores.folders import pack
from tests.support.banks import ANSWERS, KINDS, Taker, ok, put_items
from tests.support.paths import ROOT
from tests.support.receiver import Receiver, delivering
from tests.support.servers import eventually
from tests.support.service import SPEAKSCORE, client_for, environment, new_tenant, open_store
from tests.support.stored import failed, finish, submit, wav

READING = Task(text=SAMPLE_TEXT)
RETRIED = {"task": READING, "speaker": "queued", "metadata": {"seat": 4}, "idempotency_key": "k"}
_SCRIPT = "Last summer my whole family took the early train to a small village beside the lake and we stayed"


def run_stages(store: Store, count: int = len(jobs.STAGES)) -> None:
    """Take every waiting answer through the first `count` stages."""
    for make in (stages.asr_worker, stages.features_worker, stages.scoring_worker)[:count]:
        worker = make()
        runner = Runner(store, worker.function)
        while any(map(runner.run_next, worker.queues)):
            pass


def client_of(store: Store) -> TestClient:
    """Of the tenant that the kept folder's data belongs to."""
    authorization = (store.settings.data_dir / "acme_authorization").read_text()
    return client_for(store, authorization.removeprefix("Bearer "))


def _small_sample() -> bytes:
    buffer = io.BytesIO()
    with av.open(SAMPLE) as source, av.open(buffer, "w", "ogg") as target:
        stream = target.add_stream("libopus", rate=16_000, layout="mono", bit_rate=24_000)
        for frame in (*source.decode(audio=0), None):
            target.mux(stream.encode(frame))
    return buffer.getvalue()


def _trained_bundle() -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        constructed.write_table(Path(scratch) / "ratings.csv", "en", constructed.english_speakers(1)[:6], 4)
        command = "train ratings.csv --trait fluency:0:4 --families voa,ros,prosody,disfluency,vocabulary"
        command += " --estimator ridge --cache cache --out own"
        subprocess.run([*SPEAKSCORE, *command.split()], cwd=scratch, env=environment(scratch), check=True)
        return archives.archive(Path(scratch) / "own")


def _give_tests(store: Store, api: TestClient) -> None:
    picture = ok(
        api.post("/v1/media", files={"file": (ROOT / "tests/items/kept/0.1/dot.png").read_bytes()}), 201
    )
    put_items(api, KINDS | {"open": KINDS["open"] | {"picture": picture["id"], "topic": "free time"}})
    recordings = {"choice": "thirsty", "blank": "saturday", "sentence": "umbrella", "open": "weekend"}
    form = {"mode": "fixed", "items": list(recordings), "pass_mark": 60, "bands": {"low": 0, "high": 80}}
    for speaker, turns in (("finished", 4), ("under way", 1)):
        taker = Taker.start(api, store, form, speaker=speaker)
        for name in list(recordings.values())[:turns]:
            ok(taker.send(taker.next()["turn"], (ANSWERS / f"{name}.opus").read_bytes()), 202)
            run_stages(store)
    taker.next()  # a turn whose clock is running


def _replies(api: TestClient) -> dict[str, object]:
    lists = ("responses", "tests", "items", "forms", "texts", "callbacks")
    routes = [f"/v1/{name}" for name in lists]
    for result in ok(api.get("/v1/responses"))["items"]:
        routes += [f"/v1/responses/{result['id']}/{part}" for part in ("ratings", "task")]
    return {route: ok(api.get(route)) for route in routes}


def fill(folder: Path) -> None:
    store, audio = open_store(folder), _small_sample()
    (folder / "acme_authorization").write_text(new_tenant(store, "acme")["Authorization"])
    api = client_of(store)
    ok(api.post("/v1/models", files={"bundle": _trained_bundle()}), 201)
    ok(api.put("/v1/texts/script", json={"text": _SCRIPT}))

    def send(speaker: str, **fields) -> str:
        return submit(store, "acme", **{"audio": audio, "task": READING, "speaker": speaker} | fields)

    with Receiver() as receiver, delivering(store):
        settled = send("settled", callback_url=receiver.url)
        send("own model", model="own")
        send("silent", audio=wav(seconds=1))
        run_stages(store)
        for rating in ({"rater": "Ann", "comment": "Clear."}, {"rater": "chief", "final": True}):
            ok(api.post(f"/v1/responses/{settled}/ratings", json=rating | {"scores": {"overall": 6}}), 201)
        eventually(lambda: len(receiver.requests) == 2)
    ok(api.post("/v1/tests/collect", json={"responses": [settled], "pass_mark": 50}), 201)
    _give_tests(store, api)
    send("failed")
    finish(store, failed())
    send("measured")
    run_stages(store, 2)
    send("recognised")
    run_stages(store, 1)
    send(**RETRIED)
    streams.append(
        store, streaming.begin(store, Submission("acme", b"", READING, speaker="streaming")), audio
    )
    (folder / "replies.json").write_text(json.dumps(_replies(api)))
    store.close()
    for cache in ("queues", "bundles"):
        shutil.rmtree(folder / cache)


if __name__ == "__main__":
    os.environ["SPEAKSCORE_CALLBACK_ALLOWED_HOSTS"] = "127.0.0.1"
    only_en = {"en": bundles.this_release()["en"]}
    with tempfile.TemporaryDirectory() as scratch, patch.object(bundles, "this_release", lambda: only_en):
        fill(Path(scratch))
        pack(Path(scratch), sys.argv[1])
