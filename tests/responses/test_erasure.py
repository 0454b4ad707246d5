from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from speakscore.db.columns import now
from speakscore.errors import NotFound, Unavailable
from speakscore.ratings import queries as ratings
from speakscore.responses import erasure
from speakscore.responses.store import EMPTIED
from speakscore.responses.tables import jobs as jobs_table
from speakscore.responses.tables import responses as responses_table
from speakscore.runtime.runner import Runner
from speakscore.workflow import rating, retention
from tests.support.service import open_store
from tests.support.stored import every_table, finish, result_of, scored, submit, wav
from tests.support.toy_worker import QUEUES

SAID = "my most private words"


def test_erasure_leaves_no_row_about_the_answer(any_store):
    erased = submit(any_store, callback_url="https://platform.example/hook")
    kept = submit(any_store, audio=wav(1))
    finish(any_store, scored(said=SAID))
    rating.rate(any_store, "default", erased, ratings.Rating("r", {"x": 1}, {"x": (0, 2)}, final=True))
    erasure.erase(any_store, "default", erased)

    with any_store.read() as conn:
        everything = str([conn.execute(select(table)).all() for table in every_table().tables.values()])
    assert kept in everything and erased not in everything and SAID not in everything
    assert [path.name for path in any_store.blobs.folder.rglob("*") if path.is_file()] == [kept]
    with pytest.raises(NotFound):
        erasure.erase(any_store, "default", erased)


def test_erasure_leaves_no_byte_of_it_in_the_data_folder(store):
    def traces():
        files = [path.read_bytes() for path in store.settings.data_dir.rglob("*") if path.is_file()]
        return [any(part in data for data in files) for part in (SAID.encode(), wav(7)[44:])]

    response_id = submit(store, audio=wav(7))
    finish(store, scored(said=SAID))
    assert traces() == [True, True]
    erasure.erase(store, "default", response_id)
    assert traces() == [False, False]


def test_the_monitor_finishes_an_erasure_that_an_outage_cut_short(store, monkeypatch):
    def down(key):
        raise Unavailable("The audio store cannot be used.")

    response_id = submit(store)
    monkeypatch.setattr(store.blobs, "delete", down)
    with pytest.raises(Unavailable):
        erasure.erase(store, "default", response_id)
    monkeypatch.undo()
    erasure.delete_orphaned_audio(store)
    assert not list(store.blobs.folder.rglob(response_id))


def test_retention_erases_only_what_is_old_and_finished(any_store):
    old, young, unfinished = (submit(any_store) for _ in range(3))
    assert [finish(any_store), finish(any_store)] == [old, young]
    with any_store.write() as conn:
        aged = update(responses_table).where(responses_table.c.id != young)
        conn.execute(aged.values(created_at=now() - timedelta(days=31)))

    assert retention.apply_retention(any_store) == 0
    any_store.settings.retention_days = 30
    assert retention.apply_retention(any_store) == 1
    assert [result_of(any_store, one).status for one in (young, unfinished)] == ["scored", "queued"]
    assert not list(any_store.blobs.folder.rglob(old))


def test_a_process_on_the_wrong_audio_store_neither_erases_nor_fails_an_answer(store, tmp_path):
    response_id = submit(store)
    with closing(open_store(store.settings.data_dir, storage_url=str(tmp_path / "not mounted"))) as wrong:
        for action in (
            wrong.check,
            lambda: submit(wrong),
            lambda: erasure.erase(wrong, "default", response_id),
        ):
            with pytest.raises(Unavailable, match="not the database's"):
                action()
        assert Runner(wrong, lambda work: work.audio()).run_next(QUEUES[0])
        with store.read() as conn:
            assert conn.scalar(select(jobs_table.c.attempts)) == 0
        wrong.blobs.put(EMPTIED, b"")
        wrong.check()
    store.check()
