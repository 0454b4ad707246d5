"""Fixtures for the store, the API in this process, and the whole service in its own."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from fastapi.testclient import TestClient

from speakscore.ingest.app import create_app
from speakscore.responses.store import Store
from speakscore.runtime.bundle_check import check_bundle
from speakscore.settings import Settings
from speakscore.tenants import keys
from speakscore.tenants import queries as tenants
from tests.support.servers import PostgresServer, eventually, kill_tree
from tests.support.stored import finish

__all__ = ["KEY", "SPEAKSCORE", "client_for", "environment", "finish", "new_tenant", "open_store", "serving"]

KEY = "a-key-for-tests"
SPEAKSCORE = [sys.executable, "-c", "from speakscore.cli.main import main; main()"]
_MACHINE_SETTINGS = ("SPEAKSCORE_MODEL_DIR", "SPEAKSCORE_TEST_DATA")


def environment(folder: Path, **settings: object) -> dict[str, str]:
    """Build a child's environment. `environment(folder, lease_s=2)` sets SPEAKSCORE_LEASE_S."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith("SPEAKSCORE_") or k in _MACHINE_SETTINGS}
    values = {"data_dir": folder} | settings
    return kept | {
        f"SPEAKSCORE_{name.upper().removeprefix('SPEAKSCORE_')}": str(v) for name, v in values.items()
    }


def open_store(folder: Path, **settings: object) -> Store:
    """Whatever the environment says, nothing outside the folder is used unless it is named here."""
    embedded = dict.fromkeys(("database_url", "broker_url", "storage_url", "retention_days"))
    return Store.open(Settings(**embedded | {"data_dir": folder, "api_key": KEY} | settings))


def client_for(store: Store, key: str = KEY) -> TestClient:
    return TestClient(create_app(store, check_bundle), headers={"Authorization": f"Bearer {key}"})


def new_tenant(store: Store, name: str) -> dict[str, str]:
    """Returns the headers of its requests."""
    with store.write() as conn:
        tenants.add(conn, name)
        return {"Authorization": f"Bearer {keys.add(conn, name).key}"}


@pytest.fixture(scope="session")
def empty_data_dir(tmp_path_factory) -> Path:
    """Migrated once, since copying is much quicker."""
    folder = tmp_path_factory.mktemp("empty")
    open_store(folder).close()
    return folder


@pytest.fixture
def store(tmp_path, empty_data_dir) -> Iterator[Store]:
    with closing(open_store(shutil.copytree(empty_data_dir, tmp_path / "data"))) as opened:
        yield opened


@pytest.fixture(scope="session")
def postgres() -> Iterator[PostgresServer]:
    with PostgresServer("--fsync=off") as server:
        yield server


@pytest.fixture(scope="session")
def empty_postgres_url(postgres, tmp_path_factory) -> str:
    url = postgres.new_database()
    open_store(tmp_path_factory.mktemp("empty"), database_url=url).close()
    return url


@pytest.fixture(params=["sqlite", "postgresql"])
def any_store(request, tmp_path) -> Iterator[Store]:
    if request.param == "sqlite":
        yield request.getfixturevalue("store")
        return
    url = request.getfixturevalue("postgres").new_database(request.getfixturevalue("empty_postgres_url"))
    with closing(open_store(tmp_path / "data", database_url=url)) as opened:
        yield opened


@pytest.fixture
def api(store) -> Iterator[TestClient]:
    """The default tenant's, who is also the operator. No worker runs: end jobs with `finish`."""
    with client_for(store) as client:
        yield client


@dataclass(frozen=True)
class Running:
    url: str
    key: str
    client: httpx.Client
    process: subprocess.Popen
    output: Path
    log: Path


@contextmanager
def serving(folder: Path, *arguments: str, **settings: object) -> Iterator[Running]:
    """A real `speakscore serve` on a free port, with its data in `folder / "data"`."""
    folder.mkdir(parents=True, exist_ok=True)
    output, log = folder / "serve.out", folder / "serve.log"
    env = environment(folder / "data", **settings)
    with output.open("w") as stdout, log.open("a") as stderr:
        process = subprocess.Popen(
            [*SPEAKSCORE, "serve", "--port", "0", *arguments], env=env, stdout=stdout, stderr=stderr
        )
    try:
        eventually(lambda: process.poll() is not None or "Ctrl-C" in output.read_text(), timeout_s=600)
        assert process.poll() is None, log.read_text()
        url = re.search(r"listening on (\S+)", output.read_text())[1]
        key = env.get("SPEAKSCORE_API_KEY") or (folder / "data" / "api_key").read_text().strip()
        with httpx.Client(
            base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=330, trust_env=False
        ) as client:
            yield Running(url, key, client, process, output, log)
    finally:
        process.send_signal(signal.SIGTERM)
        try:
            process.wait(60)
        finally:
            kill_tree(process)
