import json
import signal
import subprocess
import threading

import pytest

from speakscore.db.columns import now
from speakscore.errors import SpeakscoreError
from speakscore.monitor.service import PeriodicTask, check_tenants, run_tasks
from speakscore.monitoring import queries as monitoring
from speakscore.monitoring.findings import AgreementFindings
from speakscore.settings.logs import JsonFormatter
from tests.support.servers import eventually, kill_tree
from tests.support.service import SPEAKSCORE, environment, new_tenant


def succeeded(store) -> set[str]:
    with store.read() as conn:
        return set(monitoring.last_successes(conn))


def test_a_stuck_or_failing_task_holds_up_no_other(store):
    stop, stuck, sweeps, tries = threading.Event(), threading.Event(), [], []
    tasks = [
        PeriodicTask("drift", stuck.wait, 0.01),
        PeriodicTask("agreement", lambda: tries.append(1) or 1 / 0, 0.01),
        PeriodicTask("sweep", lambda: sweeps.append(1), 0.01),
    ]
    thread = threading.Thread(target=run_tasks, args=(store, tasks, stop))
    thread.start()
    try:
        eventually(lambda: len(sweeps) > 3 and len(tries) > 3)
        assert succeeded(store) == {"sweep"}
    finally:
        stop.set()
        stuck.set()
        thread.join()


def test_one_tenants_failure_leaves_the_others_their_findings_and_is_logged(store, caplog):
    new_tenant(store, "other")

    def find(tenant: str) -> AgreementFindings:
        if tenant == "default":
            raise ValueError("constructed")
        return AgreementFindings(checked_at=now())

    with pytest.raises(SpeakscoreError, match="1 of 2 tenants"):
        check_tenants(store, "agreement", find)
    entry = json.loads(JsonFormatter().format(caplog.records[0]))
    assert (entry["tenant"], entry["error"], entry["stack"][-1].split()[-1]) == (
        "default",
        "ValueError",
        "find",
    )
    with store.read() as conn:
        assert monitoring.agreement(conn, "other").checked_at


def test_the_command_does_every_task_and_ends_on_sigterm(store):
    process = subprocess.Popen([*SPEAKSCORE, "monitor"], env=environment(store.settings.data_dir))
    try:
        eventually(lambda: succeeded(store) == set(monitoring.TASKS))
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
    finally:
        kill_tree(process)
