"""One API process under a steady rate of 200 kB uploads, with no worker running.

    python -m benchmarks.uploads [--rate 100] [--seconds 20] [--cluster] [--exports 4]

Requests leave on schedule whether or not earlier ones have been answered, and each is timed from when it
was due, so a stall counts against every request that it delays.
"""

import asyncio
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Annotated

import httpx
import numpy as np
import psutil
import typer

from tests.support.cluster import Process, is_ready
from tests.support.servers import PostgresServer, RedisServer, eventually, free_port
from tests.support.service import KEY, SPEAKSCORE, environment, open_store
from tests.support.stored import wav
from tests.support.traffic import add_model, population, store_answers

UPLOAD_BYTES = 200_000
WARM_UP = 20
EXPORTED = 10_000


async def _load(port: int, rate: float, count: int) -> list[tuple[int, float]]:
    """Upload on schedule, and return each status and latency. Bare sockets leave the CPU to the server."""
    audio = wav(seconds=UPLOAD_BYTES / 32_000)
    form = httpx.Request("POST", "/", data={"text": "Read this aloud."}, files={"audio": audio})
    body = form.read()
    headers = {**form.headers, "host": "127.0.0.1", "authorization": f"Bearer {KEY}", "connection": "close"}
    head = "POST /v1/responses HTTP/1.1\r\n" + "".join(
        f"{name}: {value}\r\n" for name, value in headers.items()
    )

    async def upload(due: float) -> tuple[int, float]:
        await asyncio.sleep(due - time.monotonic())
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(f"{head}idempotency-key: {due}\r\n\r\n".encode() + body)
        reply = await reader.read()
        writer.close()
        return int(reply.split()[1]), time.monotonic() - due

    start = time.monotonic() + 0.5
    async with asyncio.timeout(count / rate + 300):
        return await asyncio.gather(*(upload(start + number / rate) for number in range(count)))


def _keep_exporting(port: int) -> None:
    with suppress(httpx.TransportError):
        while True:
            headers = {"authorization": f"Bearer {KEY}"}
            httpx.get(f"http://127.0.0.1:{port}/v1/export", headers=headers, timeout=None, trust_env=False)


def main(
    rate: float = 100,
    seconds: float = 20,
    cluster: Annotated[bool, typer.Option("--cluster", help="On PostgreSQL and Redis.")] = False,
    exports: Annotated[int, typer.Option(help="Clients that export stored answers meanwhile.")] = 0,
) -> None:
    with ExitStack() as stack:
        folder, port = Path(stack.enter_context(tempfile.TemporaryDirectory())), free_port()
        settings = {"api_key": KEY, "rate_limit_per_s": 10 * rate}
        if cluster:
            settings["database_url"] = stack.enter_context(PostgresServer()).url
            settings["broker_url"] = stack.enter_context(RedisServer()).url
        command = [*SPEAKSCORE, "api", "--port", str(port)]
        api = stack.enter_context(Process(command, environment(folder / "data", **settings), folder / "log"))
        eventually(lambda: is_ready(f"http://127.0.0.1:{port}/readyz"))
        asyncio.run(_load(port, 10, WARM_UP))
        if exports:
            with closing(open_store(folder / "data", database_url=settings.get("database_url"))) as store:
                store_answers(store, add_model(store, folder, None), population(0, EXPORTED // 20, 20))
        for _ in range(exports):
            threading.Thread(target=_keep_exporting, args=[port], daemon=True).start()
        used = psutil.Process(api.process.pid).cpu_times
        before_s = sum(used()[:2])
        psutil.cpu_times_percent()
        replies = asyncio.run(_load(port, rate, round(rate * seconds)))
        cpu_ms = 1000 * (sum(used()[:2]) - before_s) / len(replies)
        stolen = getattr(psutil.cpu_times_percent(), "steal", 0)
    p50, p99, slowest = np.percentile([1000 * took_s for _, took_s in replies], [50, 99, 100])
    print(f"{len(replies)} uploads of {UPLOAD_BYTES // 1000} kB at {rate:g} a second")
    print(f"Statuses: {dict(Counter(status for status, _ in replies))}")
    print(
        f"p50 {p50:.0f} ms, p99 {p99:.0f} ms, slowest {slowest:.0f} ms; {cpu_ms:.1f} ms of the API's CPU each"
    )
    print(f"The host of this virtual machine, if it is one, withheld {stolen:.0f}% of the cores' time.")


if __name__ == "__main__":
    typer.run(main)
