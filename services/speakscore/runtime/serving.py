"""Every service on one machine, each in its own process."""

import http.client
import socket
import sys
from contextlib import closing
from ipaddress import ip_address

from speakscore.ingest.listener import listen, local_url
from speakscore.runtime.supervisor import Service, Supervisor
from speakscore.settings import load_settings, logs
from speakscore.settings.speech import SpeechSettings, core_count

# Each process holds the models, so further cores are used by their threads.
_MAX_ASR_PROCESSES = 8
_CORES_PER_FEATURE_PROCESS = 4
# Without these, glibc keeps the large blocks of the longest answer so far.
_RETURN_MEMORY = {"MALLOC_MMAP_THRESHOLD_": "4000000", "MALLOC_TRIM_THRESHOLD_": "32000000"}


def default_asr_processes() -> int:
    """One for each core, or for as many cores as the operator has given each process threads."""
    speech = load_settings(SpeechSettings)
    threads = speech.threads if "threads" in speech.model_fields_set else 1
    return max(1, min(core_count() // threads, _MAX_ASR_PROCESSES))


def _services(listener: socket.socket, asr_processes: int | None) -> list[Service]:
    processes = asr_processes or default_asr_processes()
    # The later stages together take a small part of the recogniser's time.
    feature_processes = min(processes, max(1, core_count() // _CORES_PER_FEATURE_PROCESS))
    low_memory = {"MALLOC_ARENA_MAX": "2", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    return [
        Service(("api", "--socket", str(listener.fileno())), low_memory, (listener.fileno(),)),
        Service(("worker", "asr", "--processes", str(processes)), low_memory | _RETURN_MEMORY),
        Service(("worker", "features", "--processes", str(feature_processes)), low_memory),
        Service(
            ("worker", "scoring", "--processes", str(1 + feature_processes // 4)), low_memory | _RETURN_MEMORY
        ),
        Service(("worker", "callbacks"), low_memory),
        Service(("monitor",), low_memory),
    ]


def _is_healthy(url: str) -> bool:
    with closing(http.client.HTTPConnection(url.removeprefix("http://"), timeout=0.5)) as connection:
        try:
            connection.request("GET", "/healthz")
            return connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False


def serve(host: str, port: int, asr_processes: int | None) -> None:
    logs.configure()
    with listen(host, port) as listener, Supervisor() as supervisor:
        url, address = local_url(listener), ip_address(listener.getsockname()[0])
        flags = ["--local"] * address.is_loopback + ["--terminal"] * sys.stdout.isatty()
        # In processes of their own, so that this one keeps none of their libraries in memory.
        welcome = supervisor.run_once(Service(("set-up", "--url", url, *flags)))
        supervisor.run_once(Service(("prepare",)))
        supervisor.start(_services(listener, asr_processes))
        supervisor.watch(until=lambda: _is_healthy(url))
        if not supervisor.stopping:
            print(welcome, end="", flush=True)
        supervisor.watch()
