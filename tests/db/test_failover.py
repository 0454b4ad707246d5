"""PostgreSQL as it is run in production: with a standby, and behind a connection pooler."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import text

from speakscore.errors import SpeakscoreError, Unavailable
from tests.support.servers import PgBouncer, PostgresServer, eventually
from tests.support.service import client_for, open_store
from tests.support.stored import finish, result_of, submit, wav


def upload(api):
    return api.post("/v1/responses", files={"audio": wav()}).status_code


def make_read_only(server, store):
    server.execute("ALTER SYSTEM SET default_transaction_read_only = on", "SELECT pg_reload_conf()")
    with store.read() as conn:
        eventually(lambda: conn.scalar(text("SHOW transaction_read_only")) == "on")


def is_replicated(store):
    with store.read() as conn:
        return conn.scalar(text("SELECT flush_lsn >= pg_current_wal_flush_lsn() FROM pg_stat_replication"))


def test_after_a_failover_the_pool_moves_to_the_new_primary(tmp_path):
    with (
        PostgresServer("--fsync=off") as old,
        PostgresServer("--fsync=off", standby_of=old) as new,
        closing(open_store(tmp_path, database_url=old.url.replace("@", f"@127.0.0.1:{new.port},"))) as store,
        closing(open_store(tmp_path, database_url=old.url)) as only_old,
        client_for(store) as api,
    ):
        with store.read(), store.read(), store.read():  # so that the pool holds several
            before = submit(store)
        eventually(lambda: is_replicated(store))
        make_read_only(old, store)
        assert [api.get("/readyz").status_code, upload(api)] == [503, 503]

        new.execute("SELECT pg_promote()")
        assert [api.get("/readyz").status_code, upload(api)] == [200, 202]
        assert finish(store) == before
        with pytest.raises(Unavailable, match="read-only"):
            only_old.check()
        assert result_of(only_old, before).status == "queued"


def test_answers_are_stored_and_finished_behind_pgbouncer(postgres, empty_postgres_url, tmp_path):
    direct = postgres.new_database(empty_postgres_url)
    with (
        PgBouncer(postgres) as pooler,
        closing(
            open_store(tmp_path, database_url=direct.replace(f":{postgres.port}/", f":{pooler.port}/"))
        ) as store,
        ThreadPoolExecutor(4) as pool,
    ):
        ids = list(pool.map(lambda _: submit(store), range(40)))
        assert sorted(pool.map(lambda _: finish(store), ids)) == sorted(ids)


@pytest.mark.parametrize(
    "rest", ["127.0.0.1:port/name", "127.0.0.1:1,127.0.0.1:port/name", "127.0.0.1:1/name?ssl=1"]
)
def test_a_malformed_url_is_named_without_its_password(tmp_path, rest):
    with pytest.raises(SpeakscoreError, match="SPEAKSCORE_DATABASE_URL") as caught:
        open_store(tmp_path, database_url=f"postgresql://user:secret@{rest}")
    assert "secret" not in str(caught.value)
