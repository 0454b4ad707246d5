"""The services of docker-compose.yml as processes on loopback, sharing no data folder.

Commands and settings are the file's own. Only hosts, ports and folders are changed.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import psutil
import redis

from tests.support import compose, tools
from tests.support.servers import PostgresServer, RedisServer, Server, eventually, free_port, kill_tree
from tests.support.service import environment

SERVICES = ("api", "asr", "features", "scoring", "callbacks", "monitor")


def _search_path(*programs: str) -> str:
    return os.pathsep.join([*(str(Path(program).parent) for program in programs), os.environ["PATH"]])


def is_ready(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False).is_success
    return False


class Process:
    """A command that can be killed and started again."""

    def __init__(self, command: list[str], env: dict[str, str], log: Path) -> None:
        self.command = command
        self.env = env | {"PATH": _search_path(sys.executable)}
        self.log = log

    def start(self) -> None:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self.command, env=self.env, stdout=log, stderr=log)

    def kill(self) -> None:
        kill_tree(self.process)

    def kill_children(self) -> None:
        for child in psutil.Process(self.process.pid).children():
            child.kill()

    def __enter__(self) -> "Process":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


class ComposedRedis(RedisServer):
    def __init__(self, service: dict[str, Any]) -> None:
        super().__init__()
        self._service = service

    def command(self) -> list[str]:
        return [*self._service["command"], "--bind", "127.0.0.1", "--port", str(self.port)]

    def client(self) -> redis.Redis:
        password = self._service["environment"]["REDISCLI_AUTH"]
        return redis.Redis("127.0.0.1", self.port, password=password, socket_timeout=5, retry=None)


class SeaweedServer(Server):
    stop_signal = signal.SIGKILL  # its own shutdown takes many seconds

    def __init__(self, weed: str, service: dict[str, Any]) -> None:
        super().__init__()
        self._weed = weed
        self._service = service
        parts = [
            f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
        ]
        ports: set[int] = set()
        while len(ports) < len(parts):
            ports.add(free_port())
        self._ports = dict(zip(parts, ports, strict=True))
        self.port = self._ports["s3.port"]

    def command(self) -> list[str]:
        # Of a flag that is given twice, the later value counts.
        s3_options = self._ports | {
            "dir": self.folder,
            "s3.ip.bind": "127.0.0.1",
            "volume.minFreeSpace": "10MiB",
        }
        s3_options |= {"volume.max": 8} | {
            f"{part}.localSocket": self.folder / part for part in ("filer", "s3")
        }
        variables = [f"{name}={value}" for name, value in self._service["environment"].items()]
        flags = [f"-{name}={value}" for name, value in s3_options.items()]
        return ["env", *variables, self._weed, *self._service["command"], *flags]

    def answers(self) -> bool:
        return is_ready(self._service["healthcheck"]["test"][-1].replace(":8333", f":{self.port}"))

    def make_bucket(self, service: dict[str, Any]) -> None:
        master = f":{self._ports['master.port']}.{self._ports['master.port.grpc']}"
        command = [part.replace(":9333", master) for part in service["entrypoint"]]
        env = {"PATH": _search_path(self._weed), "HOME": str(self.folder)}
        subprocess.run(command, env=env, cwd=self.folder, check=True, capture_output=True, timeout=120)


@dataclass(frozen=True)
class Cluster:
    url: str
    key: str
    secret: str
    database_url: str
    processes: dict[str, Process]
    health_checks: dict[str, list[str]]
    redis: RedisServer
    postgres: PostgresServer
    s3: SeaweedServer | None


@contextmanager
def cluster(folder: Path, **settings: object) -> Iterator[Cluster]:
    """Without SeaweedFS's `weed`, a shared folder holds the audio."""
    variables = compose.new_env(folder)
    services = compose.services(variables)
    with ExitStack() as stack:
        postgres = stack.enter_context(PostgresServer())
        broker = stack.enter_context(ComposedRedis(services["redis"]))
        database_url, s3 = postgres.new_database(), None
        moves = {"redis:6379": f"127.0.0.1:{broker.port}", "0.0.0.0": "127.0.0.1"}
        moves["postgres:5432/speakscore"] = database_url.partition("@")[2]
        if weed := tools.find("weed"):
            s3 = stack.enter_context(SeaweedServer(weed, services["s3"]))
            s3.make_bucket(services["bucket"])
            moves["s3:8333"] = f"127.0.0.1:{s3.port}"
        else:
            moves["s3://speakscore"] = str(folder / "audio")
        port = free_port()

        def moved(part: object) -> str:
            text = str(part)
            for old, new in (moves | {"=8000": f"={port}", ":8000/": f":{port}/"}).items():
                text = text.replace(old, new)
            return text

        processes, checks = {}, {}
        for name in SERVICES:
            service = services[name]
            env = {
                k: v for k, v in environment(folder / name, **settings).items() if not k.startswith("AWS_")
            }
            env |= {variable: moved(value) for variable, value in service["environment"].items()}
            command = list(map(moved, service["command"]))
            processes[name] = stack.enter_context(Process(command, env, folder / f"{name}.log"))
            checks[name] = list(map(moved, service["healthcheck"]["test"][1:]))
        url = f"http://127.0.0.1:{port}"
        eventually(lambda: is_ready(f"{url}/readyz"), timeout_s=600, every_s=0.5)
        key, secret = variables["SPEAKSCORE_API_KEY"], variables["SPEAKSCORE_WEBHOOK_SECRET"]
        yield Cluster(url, key, secret, database_url, processes, checks, broker, postgres, s3)
