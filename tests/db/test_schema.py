import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from speakscore.db import engine, schema
from speakscore.errors import SpeakscoreError, Unavailable
from speakscore.models.bundle import shipped_bundles
from speakscore.responses import jobs
from speakscore.responses.store import Store
from tests.support.servers import PostgresServer, eventually
from tests.support.service import environment, open_store
from tests.support.stored import every_table, result_of, schema_differences, submit


def test_the_migrations_make_exactly_the_tables_that_the_code_uses(any_store):
    assert schema_differences(any_store) == []
    with any_store.read() as conn:
        assert conn.scalar(text("SELECT version_num FROM alembic_version")) == schema.known_revisions()[-1]


def test_every_row_has_a_tenant():
    assert [name for name, table in every_table().tables.items() if "tenant" not in table.c] == []


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_several_processes_can_start_on_an_empty_database_and_write_at_once(kind, tmp_path, request):
    url = request.getfixturevalue("postgres").new_database() if kind == "postgresql" else None
    script = (
        "from speakscore.responses.store import Store; from speakscore.tenants import keys\n"
        "store = Store.open()\n"
        "for _ in range(50):\n"
        "    with store.write() as conn: keys.add(conn, 'default')\n"
        "    store.database.scrub()"
    )
    env = environment(tmp_path, database_url=url or "")
    with ThreadPoolExecutor(3) as pool:
        ended = pool.map(
            lambda _: subprocess.run([sys.executable, "-c", script], env=env).returncode, range(3)
        )
        assert list(ended) == [0, 0, 0]
    store = open_store(tmp_path, database_url=url)
    with store.read() as conn:
        assert conn.scalar(text("SELECT count(*) FROM api_keys")) == 150
        assert url or conn.scalar(text("PRAGMA integrity_check")) == "ok"
    store.close()


def test_a_database_from_a_later_release_is_refused(store):
    with store.write() as conn:
        conn.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SpeakscoreError, match="later speakscore"):
        open_store(store.settings.data_dir)


def test_a_write_inside_a_write_is_an_error_and_not_a_hang(store):
    with store.write(), pytest.raises(RuntimeError), store.write():
        pass


def test_the_store_refuses_while_postgresql_is_down_and_goes_on_after(tmp_path, caplog):
    with PostgresServer() as server:
        store = open_store(tmp_path, database_url=server.url)
        before = submit(store)
        server.kill()
        with pytest.raises(Unavailable):
            submit(store)
        with pytest.raises(Unavailable):
            Store.open(store.settings)
        with ThreadPoolExecutor(1) as pool:
            starting = pool.submit(Store.open, store.settings, wait=True)
            eventually(lambda: starting.done() or "waiting for the database" in caplog.text)
            server.start()
            starting.result().close()
        assert [result_of(store, one).status for one in (before, submit(store))] == ["queued"] * 2
        store.close()


def test_a_worker_that_falls_silent_inside_a_transaction_does_not_keep_its_job(
    postgres, empty_postgres_url, tmp_path, monkeypatch
):
    store = open_store(tmp_path, database_url=postgres.new_database(empty_postgres_url))
    response_id = submit(store)

    def claim():
        with store.write() as conn:
            return jobs.claim(conn, jobs.due_queues(conn)[0], 60)

    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(engine, "ABANDONED_AFTER_MS", 2000)
        with store.write() as silent:
            silent.execute(text("SELECT id FROM jobs FOR UPDATE"))
            patch.undo()
            taken = eventually(claim)
            silent.execute(text("SELECT 1"))
    assert taken.job.response_id == response_id
    store.close()


def test_a_restored_database_is_closed_to_other_users(store):
    (path := store.settings.embedded_database).chmod(0o644)
    open_store(path.parent).close()
    assert path.stat().st_mode & 0o777 == 0o640


def test_a_connection_that_postgresql_ended_is_not_used_again(postgres, empty_postgres_url, tmp_path):
    store = open_store(tmp_path, database_url=postgres.new_database(empty_postgres_url))
    with store.read() as one, store.read() as other:
        pid = one.scalar(text("SELECT pg_backend_pid()"))
        other.execute(text(f"SELECT pg_terminate_backend({pid}, 5000)"))
    with store.read() as one, store.read() as other:
        assert pid not in [conn.scalar(text("SELECT pg_backend_pid()")) for conn in (one, other)]
    store.close()


def test_a_write_that_raises_leaves_nothing(any_store):
    with pytest.raises(ZeroDivisionError), any_store.write() as conn:
        conn.execute(text("DELETE FROM bundles"))
        raise ZeroDivisionError
    with any_store.read() as conn:
        assert conn.scalar(text("SELECT count(*) FROM bundles")) == len(shipped_bundles())
