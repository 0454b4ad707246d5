"""Recognition while an answer is being recorded, and the cache that hands it to the answer's own job."""

from datetime import timedelta

import pytest
from sqlalchemy import select, update

from speakscore.asr.recognisers.whisper.encoder import Encoder
from speakscore.db.columns import AT_ONCE
from speakscore.errors import Unavailable
from speakscore.records import Recipe, Recognition
from speakscore.responses import cached_windows, erasure, jobs, streams
from speakscore.responses.submission import Submission
from speakscore.responses.tables import cached_windows as window_rows
from speakscore.responses.tables import handoffs
from speakscore.responses.tables import jobs as job_rows
from speakscore.runtime.runner import Runner
from speakscore.runtime.stages import asr_worker
from speakscore.workflow import streaming
from tests.support.chaos_traffic import long_answer
from tests.support.service import client_for
from tests.support.sockets import sockets_to
from tests.support.stored import add_bundle, submit, wav

RECIPE = Recipe(feature_version=2)
ASR = jobs.stage_queue("asr", RECIPE)
AUDIO = wav(seconds=1)


@pytest.fixture(autouse=True)
def at_once(monkeypatch):
    monkeypatch.setattr(streams, "EARLY_EVERY", timedelta(0))


@pytest.fixture
def streaming_store(store, tmp_path):
    add_bundle(store, tmp_path, "live", recipe=RECIPE)
    return store


def begin(store, audio=AUDIO, **fields):
    return streams.append(store, streaming.begin(store, Submission("default", b"", **fields)), audio)


def rows(store, table):
    with store.read() as conn:
        return conn.execute(select(table)).all()


def files(store):
    return list(store.blobs.folder.glob("windows/*"))


def caching(work):
    if work.is_early:
        work.window_cache().put("key", b"speech")
        return f"{len(work.audio())} bytes"
    return Recognition(text=(work.window_cache().get("key") or b"missed").decode())


def test_a_streamed_answer_is_recognised_as_its_upload_is_with_less_left_at_its_end(
    streaming_store, monkeypatch
):
    store, audio, encoded = streaming_store, long_answer(), []
    encode, runner = Encoder.__call__, Runner(streaming_store, asr_worker().function)
    monkeypatch.setattr(Encoder, "__call__", lambda *given: encoded.append(1) or encode(*given))
    with sockets_to(store) as connect:
        socket = connect({})
        response_id = socket.until("accepted")["id"]
        socket.store(audio[:-1000])
        assert runner.run_next(ASR)
        assert "autumn" in socket.until("partial")["transcript"].lower()
    early_windows = len(encoded)
    streaming.end(store, streaming.resume(store, "default", response_id), audio[-1000:])
    assert runner.run_next(ASR)
    all_windows = len(encoded)
    submit(store, audio=audio)
    assert runner.run_next(ASR)

    streamed, uploaded = (row.data for row in rows(store, handoffs))
    assert streamed == uploaded
    assert 0 < early_windows < all_windows == len(encoded) - all_windows


def test_the_cache_lasts_until_the_recording_is_recognised(any_store, tmp_path):
    store, runner = any_store, Runner(any_store, caching)
    add_bundle(store, tmp_path, "live", recipe=RECIPE)
    writer = streams.append(store, begin(store), AUDIO)
    assert len(rows(store, job_rows)) == 1  # it will read the latest audio
    assert runner.run_next(ASR)
    assert streams.refreshed(store, writer).stream.transcript == f"{2 * len(AUDIO)} bytes"
    metrics = client_for(store).get("/metrics").text
    assert "speakscore_open_streams 1.0" in metrics and 'outcome="done",stage="asr_early"} 1.0' in metrics

    cached_windows.delete_spent(store)
    streaming.end(store, streams.append(store, writer, AUDIO))
    cached_windows.delete_spent(store)
    assert [job.purpose for job in rows(store, job_rows)] == ["first"]
    assert runner.run_next(ASR) and b"speech" in rows(store, handoffs)[0].data
    erasure.delete_orphaned_audio(store)
    assert files(store) == rows(store, window_rows) == []
    assert 'streamed_answers_total{ending="complete"} 1.0' in client_for(store).get("/metrics").text


def test_erasure_deletes_the_cache_and_the_monitor_what_is_written_meanwhile(streaming_store):
    def erased_meanwhile(work):
        caching(work)
        erasure.erase(store, "default", work.response.id)
        left.extend(files(store))
        return caching(work)

    store, left = streaming_store, []
    begin(store)
    assert Runner(store, erased_meanwhile).run_next(ASR)
    assert left == [] and len(files(store)) == 1
    erasure.delete_orphaned_audio(store)
    assert files(store) == rows(store, window_rows) == []


@pytest.mark.parametrize("fault", ["error", "death", "outage", "lost file"])
def test_no_fault_of_an_early_job_costs_the_answer(streaming_store, fault):
    def failing(work):
        if fault in ("error", "outage"):
            raise Unavailable("The store is down.") if fault == "outage" else ValueError
        return caching(work)

    store, writer = streaming_store, begin(streaming_store)
    if fault == "death":
        with store.write() as conn:
            jobs.claim(conn, ASR, 60, (jobs.EARLY,))
            conn.execute(update(job_rows).values(available_at=AT_ONCE))
    assert Runner(store, failing).run_next(ASR)
    for path in files(store):
        path.unlink()
    writer = streams.append(store, writer, AUDIO)
    assert len(rows(store, job_rows)) == (fault in ("outage", "lost file"))
    streaming.end(store, writer)
    assert Runner(store, caching).run_next(ASR) and b"missed" in rows(store, handoffs)[0].data


def test_early_jobs_come_after_live_answers_and_before_bulk_and_only_where_they_help(
    streaming_store, tmp_path
):
    store, order = streaming_store, []
    submit(store, priority="bulk")
    begin(store)
    begin(store, priority="bulk")
    begin(store, model=add_bundle(store, tmp_path, name="old", recipe=Recipe(feature_version=1)))
    submit(store)
    assert len(rows(store, job_rows)) == 3
    runner = Runner(store, lambda work: order.append(work.lease.job.priority) or caching(work))
    while runner.run_next(ASR):
        pass
    assert order == ["live", "early", "bulk"]


def test_the_audio_that_early_jobs_read_is_linear_in_the_answers_length(streaming_store):
    store, read, writer = streaming_store, [], begin(streaming_store, bytes(50_000))
    runner = Runner(store, lambda work: read.append(len(work.audio())) or "")
    for _ in range(100):
        writer = streams.append(store, writer, bytes(500))
        runner.run_next(ASR)
    assert len(read) > 10 and sum(read) < 27 * writer.offset
