import signal
import subprocess
import sys
from contextlib import closing

import pytest

from speakscore.db import write_lock
from speakscore.errors import Unavailable
from speakscore.responses.store import Store
from tests.support.servers import eventually, kill_tree
from tests.support.service import environment
from tests.support.stored import submit, wav

STOP_IN_A_WRITE = """
import os, signal
from speakscore.responses.store import Store
with Store.open().write():
    print(flush=True)
    os.kill(os.getpid(), signal.SIGSTOP)
"""


def test_a_stopped_holder_is_named_and_hangs_nothing(store, api, caplog, monkeypatch):
    monkeypatch.setattr(write_lock, "TIMEOUT_S", 0.3)
    response_id, env = submit(store), environment(store.settings.data_dir)
    with subprocess.Popen([sys.executable, "-c", STOP_IN_A_WRITE], env=env, stdout=subprocess.PIPE) as holder:
        try:
            holder.stdout.readline()
            assert api.post("/v1/responses", files={"audio": wav()}).status_code == 503
            assert any(f"process {holder.pid} " in getattr(record, "error", "") for record in caplog.records)
            assert api.get("/readyz").status_code == 503
            assert "speakscore_database_up 0" in api.get("/metrics").text
            assert api.get(f"/v1/responses/{response_id}").status_code == 200
            with closing(Store(store.settings)) as health, pytest.raises(Unavailable, match=str(holder.pid)):
                health.check()

            holder.send_signal(signal.SIGCONT)
            eventually(lambda: api.get("/readyz").status_code == 200)
            assert submit(store)
        finally:
            kill_tree(holder)
