"""Real Redis and PostgreSQL servers on loopback, each in a folder of its own."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeVar

import psutil
import psycopg
import redis

from tests.support.tools import need

Value = TypeVar("Value")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(probe: Callable[[], Value | None], timeout_s: float = 120, every_s: float = 0.1) -> Value:
    """The probe's first true value."""
    deadline = time.monotonic() + timeout_s
    while not (value := probe()):
        assert time.monotonic() < deadline, f"not true after {timeout_s} s: {probe}"
        time.sleep(every_s)
    return value


def is_running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def kill_tree(process: subprocess.Popen) -> None:
    """Like a power cut, for a process that the caller started and for its descendants."""
    if process.poll() is not None:
        return
    root = psutil.Process(process.pid)
    root.suspend()
    family = [root, *root.children(recursive=True)]
    for member in family:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()
    eventually(lambda: not any(map(is_running, family)), every_s=0.02)


def self_signed(folder: Path, name: str) -> tuple[Path, Path]:
    """Make a certificate for a host name. Returns it and its key."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    make = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN={name}"
    names = ["-addext", f"subjectAltName=DNS:{name}", "-keyout", key, "-out", certificate]
    subprocess.run([need("openssl"), *make.split(), *names], check=True, capture_output=True)
    return certificate, key


class Server:
    """`kill` and `start` keep the port and the data. As a context manager it starts, and cleans up."""

    stop_signal = signal.SIGTERM
    user: str | None = None

    def __init__(self) -> None:
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="speakscore-test-"))

    def command(self) -> list[str]:
        raise NotImplementedError

    def answers(self) -> bool:
        raise NotImplementedError

    def start(self) -> None:
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                self.command(), stdout=log, stderr=log, cwd=self.folder, user=self.user
            )
        eventually(lambda: self.process.poll() is not None or self.answers(), every_s=0.05)
        assert self.process.poll() is None, (self.folder / "log").read_text()

    def stop(self) -> None:
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def kill(self) -> None:
        kill_tree(self.process)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.process.send_signal(signal.SIGCONT)
        self.stop()
        shutil.rmtree(self.folder)


class RedisServer(Server):
    def __init__(self) -> None:
        need("redis-server")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self) -> list[str]:
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--appendonly", "yes"]

    def client(self) -> redis.Redis:
        return redis.Redis("127.0.0.1", self.port, socket_timeout=5, retry=None)

    def answers(self) -> bool:
        with suppress(redis.RedisError), self.client() as client:
            return bool(client.ping())
        return False

    def wipe(self) -> None:
        with self.client() as client:
            client.flushall()


class TlsRedisServer(RedisServer):
    """Also listens on `tls_port`, with a certificate for localhost that no system trusts."""

    def __init__(self) -> None:
        super().__init__()
        self.tls_port = free_port()
        self.certificate, self._key = self_signed(self.folder, "localhost")

    def command(self) -> list[str]:
        tls = {"port": self.tls_port, "cert-file": self.certificate, "key-file": self._key}
        tls["auth-clients"] = "no"
        return [*super().command(), *(part for name, v in tls.items() for part in (f"--tls-{name}", str(v)))]


class _PostgresProtocolServer(Server):
    def __init__(self) -> None:
        super().__init__()
        self.url = f"postgresql://speakscore@127.0.0.1:{self.port}/postgres"
        if os.geteuid() == 0:  # PostgreSQL and PgBouncer refuse to run as root
            self.user = "nobody"
            shutil.chown(self.folder, self.user)

    def answers(self) -> bool:
        with suppress(psycopg.OperationalError), psycopg.connect(self.url, connect_timeout=5):
            return True
        return False

    def execute(self, *statements: str) -> None:
        with psycopg.connect(self.url, autocommit=True) as conn:
            for statement in statements:
                conn.execute(statement)


class PostgresServer(_PostgresProtocolServer):
    stop_signal = signal.SIGQUIT  # waits neither for clients nor for a checkpoint

    def __init__(self, *options: str, standby_of: "PostgresServer | None" = None) -> None:
        self._options = options
        self._bin = Path(need("initdb")).resolve().parent
        super().__init__()
        make = [self._bin / "initdb", "-U", "speakscore", "-A", "trust", "-E", "UTF8", "--no-locale"]
        if standby_of:
            make = [self._bin / "pg_basebackup", "-d", standby_of.url, "-R", "--checkpoint=fast"]
        subprocess.run(
            [*make, "-D", "data", "--no-sync"],
            check=True,
            capture_output=True,
            cwd=self.folder,
            user=self.user,
        )

    def command(self) -> list[str]:
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [str(self._bin / "postgres"), "-D", "data", *address, *self._options]

    def new_database(self, like: str = "template1") -> str:
        """The URL of an empty database, or of a copy of the one at the URL `like`."""
        name, template = f"test_{secrets.token_hex(6)}", like.rpartition("/")[2]
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return f"{self.url.removesuffix('postgres')}{name}"


class PgBouncer(_PostgresProtocolServer):
    """Pools two connections to each database of a server, in transaction mode."""

    def __init__(self, server: PostgresServer) -> None:
        self._program = need("pgbouncer", "/usr/sbin/pgbouncer")
        super().__init__()
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={server.port} user=speakscore\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 2\n"
        )

    def command(self) -> list[str]:
        return [self._program, "pgbouncer.ini"]
