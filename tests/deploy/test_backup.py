"""The backup of docs/operations.md, taken while the store is open."""

import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from speakscore.responses import queries as responses
from speakscore.tenants import signing
from speakscore.webhooks import queries as callback_log
from tests.support.service import open_store
from tests.support.stored import finish, result_of, submit, wav


def test_a_restored_store_has_its_results_audio_secret_and_unfinished_work(any_store, request, tmp_path):
    submit(any_store, callback_url="https://hooks.example/")
    done, waiting = finish(any_store), submit(any_store, audio=wav(seed=1))
    source, copy, url = any_store.settings, tmp_path / "restored", None
    copy.mkdir()
    if source.database_url:
        postgres = request.getfixturevalue("postgres")
        tools, url = Path(postgres.command()[0]).parent, postgres.new_database()
        dump = subprocess.check_output([tools / "pg_dump", "--format=custom", source.database_url])
        subprocess.run([tools / "pg_restore", "--dbname", url], input=dump, check=True)
    else:
        with (
            closing(sqlite3.connect(source.data_dir / "speakscore.db")) as live,
            closing(sqlite3.connect(copy / "speakscore.db")) as backup,
        ):
            live.backup(backup)
    shutil.copytree(source.data_dir / "files", copy / "files")

    with closing(open_store(copy, database_url=url)) as restored:
        assert result_of(restored, done) == result_of(any_store, done)
        assert restored.blobs.get(responses.audio_key("default", waiting)) == wav(seed=1)
        assert finish(restored) == waiting
        with restored.read() as conn, any_store.read() as original:
            assert [event.subject for event in callback_log.page(conn, "default", "pending").items] == [done]
            assert signing.secrets_in_force(conn, "default") == signing.secrets_in_force(original, "default")
