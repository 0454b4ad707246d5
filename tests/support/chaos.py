"""Kills and restarts the parts of a running service under traffic, and checks that no answer is lost."""

import random
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psycopg

from speakscore.responses.jobs import STAGES
from speakscore.tenants.signing import new_secret
from tests.support.chaos_traffic import Traffic
from tests.support.cluster import Cluster, Process, cluster, is_ready
from tests.support.servers import Server, eventually, free_port
from tests.support.service import SPEAKSCORE, environment

RECOVERY_LIMIT_S = 60
GIVE_UP_S = 600
DOWN_S = (0.5, 3.0)
_REFERENCES = 3  # uploads before the first fault: one for each recording and text


@dataclass(frozen=True)
class Fault:
    name: str
    strike: Callable[[], None]
    restart: Callable[[], None] = lambda: None
    aim: Callable[[], None] = lambda: None  # waits for a moment at which the strike hurts
    hits_asr: bool = False  # so a long answer is streamed, of which windows are cached


@dataclass(frozen=True)
class Target:
    url: str
    key: str
    secret: str
    faults: list[Fault]


@dataclass(frozen=True)
class Report:
    answers: int
    callbacks: int
    recoveries_s: list[tuple[str, float]]
    problems: list[str]


def _until_working(database_url: str, stage: str) -> None:
    deadline = time.monotonic() + 3
    with psycopg.connect(database_url, autocommit=True) as conn:
        leased = "SELECT 1 FROM jobs WHERE stage = %s AND lease IS NOT NULL"
        while time.monotonic() < deadline and not conn.execute(leased, [stage]).fetchone():
            time.sleep(0.005)


def cluster_faults(running: Cluster) -> list[Fault]:
    def wipe_redis() -> None:
        running.redis.kill()
        shutil.rmtree(running.redis.folder / "appendonlydir")
        (running.redis.folder / "dump.rdb").unlink(missing_ok=True)

    aims = {stage: partial(_until_working, running.database_url, stage) for stage in STAGES}
    parts: dict[str, Process | Server] = {
        **running.processes,
        "Redis": running.redis,
        "PostgreSQL": running.postgres,
    }
    if running.s3:
        parts["S3"] = running.s3
    return [
        *(
            Fault(name, part.kill, part.start, aims.get(name, Fault.aim), name == "asr")
            for name, part in parts.items()
        ),
        Fault("asr, its child only", running.processes["asr"].kill_children, aim=aims["asr"]),
        Fault("Redis, with its data", wipe_redis, running.redis.start),
    ]


@contextmanager
def clustered(folder: Path, **settings: object) -> Iterator[Target]:
    with cluster(folder, callback_allowed_hosts="127.0.0.1", **settings) as running:
        yield Target(running.url, running.key, running.secret, cluster_faults(running))


@contextmanager
def embedded(folder: Path, **settings: object) -> Iterator[Target]:
    port, key, secret = free_port(), secrets.token_hex(16), new_secret()
    env = environment(
        folder / "data", api_key=key, webhook_secret=secret, callback_allowed_hosts="127.0.0.1", **settings
    )
    with Process([*SPEAKSCORE, "serve", "--port", str(port)], env, folder / "serve.log") as serve:
        url = f"http://127.0.0.1:{port}"
        eventually(lambda: is_ready(f"{url}/readyz"), GIVE_UP_S, 0.5)
        yield Target(url, key, secret, [Fault("every process", serve.kill, serve.start, hits_asr=True)])


def run(target: Target, answers: int, rounds: int, seed: int, say: Callable[[str], None] = print) -> Report:
    """Each fault strikes once a round, in random order, with the answers spread evenly between them.

    Each strikes in the middle of a streamed answer, which must get the result of the same recording's upload.
    """
    rng = random.Random(seed)
    faults = [fault for _ in range(rounds) for fault in rng.sample(target.faults, len(target.faults))]
    share = (answers - _REFERENCES) // len(faults)
    if share < 3:
        raise ValueError(f"{len(faults)} faults need {3 * len(faults) + _REFERENCES} answers or more.")
    recoveries_s = []
    with Traffic(target.url, target.key, target.secret, seed, GIVE_UP_S) as traffic:
        traffic.allow(1, long=True)
        traffic.allow(answers - share * len(faults) - 1)
        traffic.wait_for_callbacks()  # The models are loaded by now.
        for fault in faults:
            before = rng.randint(1, share - 2)
            traffic.hold_stream(long=fault.hits_asr)
            traffic.allow(before)
            traffic.wait_until_sent()
            fault.aim()
            struck_at = time.monotonic()
            fault.strike()
            traffic.release_stream()
            traffic.allow(1)  # meets the outage
            time.sleep(rng.uniform(*DOWN_S))
            fault.restart()
            traffic.wait_for_callbacks()
            recoveries_s.append((fault.name, time.monotonic() - struck_at))
            say(f"{traffic.sent:5} sent  killed {fault.name:22} recovered in {recoveries_s[-1][1]:5.1f} s")
            traffic.allow(share - before - 2)
        traffic.wait_for_callbacks()
        return Report(traffic.sent, traffic.callbacks, recoveries_s, traffic.audit())
