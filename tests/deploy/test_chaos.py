"""The short form of `make chaos`: real models and servers, every fault once, and no limit on time."""

import subprocess

import pytest

from tests.support import chaos
from tests.support.cluster import cluster
from tests.support.tools import need

SHORT_LEASES = {"lease_s": 4, "callback_timeout_s": 3}


@pytest.fixture(autouse=True)
def brief_outages(monkeypatch):
    monkeypatch.setattr(chaos, "DOWN_S", (0.1, 0.5))


def test_the_composed_cluster_loses_nothing_whatever_is_killed_and_then_drains(tmp_path):
    need("weed")
    with cluster(tmp_path, callback_allowed_hosts="127.0.0.1", **SHORT_LEASES) as running:
        target = chaos.Target(running.url, running.key, running.secret, chaos.cluster_faults(running))
        report = chaos.run(target, answers=3 * len(target.faults) + 3, rounds=1, seed=1)
        assert (report.problems, len(report.recoveries_s)) == ([], 11)

        for name in ("api", "asr"):
            subprocess.run(running.health_checks[name], env=running.processes[name].env, check=True)
        for name, member in running.processes.items():
            assert {path.name for path in (tmp_path / name).glob("*")} <= {
                "bundles",
                "url",
            }  # caches
            member.process.terminate()
        # Uvicorn ends by raising the signal again once it has drained.
        assert {member.process.wait(120) for member in running.processes.values()} <= {0, -15}

    logged = "".join(member.log.read_text() for member in running.processes.values())
    passwords = [line.partition("=")[2] for line in (tmp_path / ".env").read_text().splitlines()]
    assert "stage ended" in logged and not [word for word in (*passwords, "autumn") if word in logged]


def test_the_embedded_service_loses_nothing_when_every_process_is_killed(tmp_path):
    with chaos.embedded(tmp_path, **SHORT_LEASES) as target:
        report = chaos.run(target, answers=7, rounds=1, seed=1)
    assert (report.problems, report.answers) == ([], 7)
