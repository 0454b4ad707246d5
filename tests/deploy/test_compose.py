"""docker-compose.yml as Docker's own parser reads it. No engine is needed."""

import json
import os
import shutil
import subprocess

import pytest

from tests.support import compose
from tests.support.cluster import SERVICES
from tests.support.tools import need


@pytest.fixture(scope="module")
def config():
    plugin = (
        shutil.which("docker") and not subprocess.run(["docker", "compose"], capture_output=True).returncode
    )
    command = ["docker", "compose"] if plugin else [need("docker-compose")]

    def read(variables: dict[str, str]) -> subprocess.CompletedProcess[str]:
        options = ["--file", compose.COMPOSE_FILE, "--env-file", os.devnull, "config", "--format", "json"]
        env = {name: os.environ.get(name, "") for name in ("PATH", "HOME")} | variables
        return subprocess.run([*command, *options], env=env, capture_output=True, text=True)

    return read


@pytest.fixture
def variables(tmp_path):
    return compose.new_env(tmp_path)


@pytest.fixture
def services(config, variables):
    run = config(variables)
    assert (run.returncode, run.stderr) == (0, "")
    return json.loads(run.stdout)["services"]


def test_no_password_has_a_default(config, variables):
    for missing in variables:
        run = config({name: value for name, value in variables.items() if name != missing})
        assert run.returncode and missing in run.stderr


def test_new_passwords_are_private_and_never_replace_those_in_use(variables, tmp_path):
    env_file = tmp_path / ".env"
    written = env_file.read_text()
    with pytest.raises(subprocess.CalledProcessError):
        compose.new_env(tmp_path)
    assert (env_file.read_text(), env_file.stat().st_mode & 0o077) == (written, 0)
    assert len(set(variables.values())) == len(variables)


def test_only_the_api_and_the_dashboards_are_published_and_only_on_loopback(services):
    published = {
        name: port["host_ip"] for name, definition in services.items() for port in definition.get("ports", [])
    }
    assert published == {"api": "127.0.0.1", "grafana": "127.0.0.1"}


def test_every_lasting_service_has_a_health_check_and_can_be_scaled_and_state_is_in_volumes(services):
    for name in services.keys() - {"models", "bucket"}:
        assert services[name]["healthcheck"]["test"] and services[name]["restart"]
        assert "container_name" not in services[name]
    for name in ("postgres", "redis", "s3", "prometheus", "grafana"):
        assert "volume" in [mount["type"] for mount in services[name]["volumes"]]
    mounts = [mount for definition in services.values() for mount in definition.get("volumes", [])]
    assert all(os.listdir(mount["source"]) for mount in mounts if mount["type"] == "bind")  # noqa: PTH208


def test_the_tests_cluster_runs_what_docker_would(services, variables):
    natively = compose.services(variables)
    for name in (*SERVICES, "redis", "s3"):
        assert services[name]["command"] == natively[name]["command"]
        native_environment = {
            variable: str(value) for variable, value in natively[name]["environment"].items()
        }
        assert native_environment.items() <= services[name]["environment"].items()


def test_the_image_is_not_root_and_copies_only_what_its_context_holds():
    steps = [
        line.split() for line in (compose.ROOT / "deploy" / "Dockerfile").read_text().splitlines() if line
    ]
    assert [step[1] for step in steps if step[0] == "USER"] == ["10001"]
    copied = [
        source for step in steps if step[0] == "COPY" and "--from" not in step[1] for source in step[1:-1]
    ]
    context = (compose.ROOT / ".dockerignore").read_text().split()
    assert copied and all((compose.ROOT / source).exists() and f"!{source}" in context for source in copied)
