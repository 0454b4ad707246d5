import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from sqlalchemy import select, update

from recipes.degrade import encoded
from speakscore.audio.decoding import decode
from speakscore.db.columns import AT_ONCE, now
from speakscore.errors import Conflict, NotFound, Unavailable
from speakscore.responses import erasure, streams
from speakscore.responses.queries import audio_key
from speakscore.responses.submission import Submission
from speakscore.responses.tables import jobs, loose_audio, stream_chunks
from speakscore.responses.tables import streams as stream_rows
from speakscore.sample import SAMPLE
from speakscore.workflow import speakers, streaming
from tests.support.stored import every_table, finish, result_of, wav

SPEECH = decode(SAMPLE.read_bytes())
AUDIO = wav(3, seconds=1)


def begin(store, sample_rate=None, time_s=None, **fields):
    return streaming.begin(store, Submission("default", b"", **fields), sample_rate, time_s=time_s)


def recording(store, writer):
    return store.blobs.get(audio_key("default", writer.response_id))


def rows(store, table):
    with store.read() as conn:
        return conn.execute(select(table)).all()


def time_passes(store):
    with store.write() as conn:
        conn.execute(update(stream_rows).values(due_at=AT_ONCE))
    streaming.end_overdue(store)


def down(*_):
    raise Unavailable("The store cannot be used.")


def flags_when_scored(store):
    return [flag.code for flag in result_of(store, finish(store)).flags]


def test_pieces_resumptions_and_repeats_in_any_order_store_each_byte_once(any_store):
    draw, writer = random.Random(0), begin(any_store)
    while writer.stream.part_bytes < len(AUDIO):
        if draw.random() < 0.3:
            fenced, writer = writer, streaming.resume(any_store, "default", writer.response_id)
            with pytest.raises(streams.Superseded):
                streams.append(any_store, fenced, b"late")
        start = max(0, writer.offset - draw.choice([0, 0, 1, 2500]))
        piece = AUDIO[start : start + draw.randrange(1, 4000)]
        writer = streams.append(any_store, replace(writer, offset=start), piece)
    assert sum(len(row.data) for row in rows(any_store, stream_chunks)) == len(AUDIO)
    with pytest.raises(Conflict, match="Go on from there"):
        streams.append(any_store, replace(writer, offset=len(AUDIO) + 1), b"gap")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: streaming.end(any_store, replace(writer, offset=len(AUDIO))), range(3)))
    assert recording(any_store, writer) == AUDIO
    assert len(rows(any_store, jobs)) == 1 and rows(any_store, stream_chunks) == []
    assert flags_when_scored(any_store) == []


@pytest.mark.parametrize("container", ["webm", "ogg", "wav"])
def test_an_abandoned_answer_is_scored_as_it_stands_with_a_flag(store, container):
    audio = encoded(SPEECH, container, "pcm_s16le" if container == "wav" else "libopus", 48_000)
    writer = streams.append(store, begin(store), audio[: len(audio) * 3 // 4])
    streaming.end_overdue(store)
    assert rows(store, jobs) == []
    time_passes(store)
    assert len(decode(recording(store, writer))) == pytest.approx(0.75 * len(SPEECH), abs=20_000)
    result = result_of(store, finish(store))
    assert ([flag.code for flag in result.flags], result.needs_review) == (["interrupted"], True)
    assert streams.append(store, writer, b"late").offset == writer.offset


def test_the_parts_of_several_recorders_make_one_recording(store):
    writer = streams.append(store, begin(store), encoded(SPEECH, "ogg", "libopus", 48_000)[:-10])
    for rate, data in [(None, b"a header that broke off"), (None, b""), (8000, bytes(16_001))]:
        streams.release(store, writer)
        writer = streams.append(store, streaming.add_part(store, "default", writer.response_id, rate), data)
    streaming.end(store, writer)
    samples = decode(recording(store, writer))
    assert len(samples) - 16_000 == pytest.approx(len(SPEECH), abs=16_000)
    assert np.corrcoef(samples[:32_000], SPEECH[:32_000])[0, 1] > 0.9 and not samples[-15_000:].any()
    assert flags_when_scored(store) == ["interrupted"]


def test_a_recorder_that_gave_nothing_leaves_no_trace(store):
    streams.release(store, writer := begin(store))
    streaming.end(store, streaming.add_part(store, "default", writer.response_id), AUDIO)
    assert recording(store, writer) == AUDIO and flags_when_scored(store) == []


def test_an_answer_stays_open_for_its_time_but_not_for_ever(store):
    store.settings.stream_idle_s = 900
    assert begin(store, time_s=3600).stream.due_at > now() + timedelta(minutes=59)
    writer = streams.append(store, begin(store, time_s=0), AUDIO)
    assert writer.stream.due_at <= now() + streams.MAX_DELAY
    streams.release(store, writer)
    assert streaming.add_part(store, "default", writer.response_id).ended


def test_after_an_outage_a_client_has_time_to_resume(any_store, monkeypatch):
    def sweep_when_overdue():
        with any_store.write() as conn:
            conn.execute(update(stream_rows).values(due_at=AT_ONCE))
        sweep()
        return streams.refreshed(any_store, writer).ended

    writer, sweep = streams.append(any_store, begin(any_store), AUDIO), streaming.Sweeper(any_store)
    assert not sweep_when_overdue()
    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(any_store, "read", down)
        sweep()
    assert [sweep_when_overdue(), sweep_when_overdue()] == [False, True]


def test_the_monitor_closes_an_answer_that_ended_while_the_audio_store_was_down(any_store, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(any_store.blobs, "put", down)
        writer = streaming.end(any_store, begin(any_store), AUDIO)
    any_store.check()  # an answer without its recording does not make the audio store look wrong
    time_passes(any_store)
    assert recording(any_store, writer) == AUDIO and flags_when_scored(any_store) == []


def test_erasure_leaves_nothing_of_an_answer_that_is_being_recorded(any_store):
    writer = streams.append(any_store, begin(any_store, speaker="ann"), AUDIO)
    speakers.erase(any_store, "default", "ann")
    assert writer.response_id not in str([rows(any_store, table) for table in every_table().tables.values()])
    files = [path for path in any_store.settings.data_dir.rglob("*") if path.is_file()]
    assert not any(AUDIO[500:600] in path.read_bytes() for path in files)
    with pytest.raises(NotFound):
        streams.append(any_store, writer, b"more")


@pytest.mark.parametrize("crashes", [False, True])
def test_an_erasure_while_the_recording_is_being_stored_leaves_no_file(store, monkeypatch, crashes):
    def put_late(key, data, put=store.blobs.put):
        erasure.erase(store, "default", writer.response_id)
        put(key, data)
        if crashes:
            raise SystemExit

    writer = begin(store)
    monkeypatch.setattr(store.blobs, "put", put_late)
    with pytest.raises(SystemExit if crashes else NotFound):
        streaming.end(store, writer, AUDIO)
    if crashes:
        with store.write() as conn:
            conn.execute(update(loose_audio).values(delete_at=AT_ONCE))
        erasure.delete_orphaned_audio(store)
    assert not list(store.blobs.folder.rglob(writer.response_id))
