import errno
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from sqlalchemy import select, update

from speakscore.db.columns import now
from speakscore.errors import Busy, Conflict, DiskFull, KeyReused, Unavailable
from speakscore.records import Task
from speakscore.responses import erasure
from speakscore.responses.submission import Submission
from speakscore.responses.tables import jobs as jobs_table
from speakscore.responses.tables import loose_audio
from speakscore.responses.tables import responses as responses_table
from speakscore.workflow import intake
from tests.support.service import new_tenant
from tests.support.stored import finish, submit, wav


def recordings(store):
    return [path for path in store.blobs.folder.rglob("*") if path.is_file()]


def count(store, table):
    with store.read() as conn:
        return len(conn.execute(select(table)).all())


def test_the_audio_and_its_folder_are_synced_before_the_row_is_written(store, monkeypatch):
    synced, fsync = [], os.fsync

    def spy(descriptor):
        synced.append((stat.S_ISDIR(os.fstat(descriptor).st_mode), count(store, responses_table)))
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", spy)
    submit(store)
    assert synced[-2:] == [(False, 0), (True, 0)]
    assert [path.read_bytes() for path in recordings(store)] == [wav()]
    with store.read() as conn:
        assert conn.exec_driver_sql("PRAGMA synchronous").scalar() == 2  # FULL


def test_concurrent_retries_make_one_answer(any_store):
    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(lambda _: submit(any_store, idempotency_key="k"), range(16)))
    assert len(ids) == count(any_store, jobs_table) == len(recordings(any_store)) == 1
    assert count(any_store, loose_audio) == 0


@pytest.mark.parametrize(
    "other",
    [
        {"audio": wav(1)},
        {"task": Task(text="Hello.")},
        {"speaker": "s"},
        {"metadata": {"a": 1}},
        {"priority": "bulk"},
    ],
    ids=lambda other: next(iter(other)),
)
def test_a_key_reused_with_other_content_is_refused(store, other):
    submit(store, idempotency_key="k")
    with pytest.raises(KeyReused):
        submit(store, idempotency_key="k", **other)


def test_idempotency_keys_belong_to_a_tenant_and_ignore_the_order_of_metadata(store):
    new_tenant(store, "other")
    first = submit(store, idempotency_key="k", metadata={"a": 1, "b": 2})
    assert submit(store, idempotency_key="k", metadata={"b": 2, "a": 1}) == first
    assert submit(store, "other", idempotency_key="k") != first


def test_a_full_backlog_shuts_out_neither_live_answers_nor_other_tenants_nor_retries(store, monkeypatch):
    store.settings.max_backlog = 2
    new_tenant(store, "other")
    ids = [submit(store, priority="bulk", idempotency_key=key) for key in "ab"]
    with pytest.raises(Busy):
        submit(store, priority="bulk")
    assert submit(store, priority="bulk", idempotency_key="a") == ids[0]
    assert submit(store) and submit(store, "other", priority="bulk")

    assert {finish(store), finish(store)} > {ids[0]}
    monkeypatch.setattr("speakscore.responses.limits._RECOUNT_S", 0)
    assert submit(store, priority="bulk")


def test_a_disk_that_fills_during_the_write_leaves_nothing_in_the_end(store, monkeypatch):
    def full(descriptor):
        if stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(DiskFull):
        submit(store)
    erasure.delete_orphaned_audio(store)
    assert len(recordings(store)) == 1  # it could be an upload in progress

    with store.write() as conn:
        conn.execute(update(loose_audio).values(delete_at=now()))
    erasure.delete_orphaned_audio(store)
    assert recordings(store) == []
    assert count(store, responses_table) == count(store, loose_audio) == 0


def test_a_full_database_is_named(store):
    with pytest.raises(DiskFull), store.write() as conn:
        conn.exec_driver_sql("PRAGMA max_page_count = 1")
        conn.exec_driver_sql("CREATE TABLE filler AS SELECT zeroblob(10000000)")


def test_audio_is_kept_when_the_commit_went_through_but_its_reply_was_lost(store, monkeypatch):
    write = store.write

    @contextmanager
    def reply_lost():
        with write() as conn:
            yield conn
        if count(store, responses_table):
            raise Unavailable("The database cannot be used.")

    monkeypatch.setattr(store, "write", reply_lost)
    with pytest.raises(Unavailable):
        submit(store, idempotency_key="k")
    monkeypatch.undo()
    erasure.delete_orphaned_audio(store)
    assert [path.name for path in recordings(store)] == [submit(store, idempotency_key="k")]


def test_a_refusal_inside_the_transaction_leaves_nothing(any_store):
    def refuse(conn, response_id):
        raise Conflict("No.")

    with pytest.raises(Conflict):
        intake.submit(any_store, Submission("default", wav()), within=refuse)
    assert (recordings(any_store), count(any_store, responses_table)) == ([], 0)
