"""Every service on one machine, each in its own process."""

import http.client
import shlex
import socket
import sys
from contextlib import closing
from ipaddress import ip_address

from speakscore.ingest.listener import listen, local_url
from speakscore.responses.store import Store
from speakscore.runtime import demonstration
from speakscore.runtime.supervisor import Service, Supervisor
from speakscore.sample import SAMPLE, SAMPLE_TEXT
from speakscore.settings import load_settings, logs
from speakscore.settings.speech import SpeechSettings, core_count
from speakscore.tenants import keys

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
        Service(("worker", "scoring", "--processes", str(1 + feature_processes // 4)), low_memory),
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


def _welcome(store: Store, url: str, *, local: bool) -> str:
    # Output that is no terminal may be a log, so a key that the operator chose stays out of it.
    shown = sys.stdout.isatty() or not store.settings.api_key
    key = keys.default_key(store.settings)
    header = (
        shlex.quote(f"Authorization: Bearer {key}")
        if shown
        else '"Authorization: Bearer $SPEAKSCORE_API_KEY"'
    )
    parts = ["-F", f"audio=@{SAMPLE}", "--form-string", f"text={SAMPLE_TEXT}", f"{url}/v1/responses?wait=120"]
    lines = [
        f"speakscore is listening on {url}",
        f"Console: {url}/console" + (f"#key={key}" if shown else ""),
        f"API reference: {url}/docs",
        f"Data: {store.settings.data_dir}",
        "",
        "Score the sample recording:",
        f"curl -sS -H {header} {shlex.join(parts)}",
    ]
    if local:
        lines += ["", f"Take the demonstration test: {demonstration.link(store, url)}"]
        lines += ["(`speakscore tests demo` makes another link.)"]
    return "\n".join(["", *lines, "", "Ctrl-C stops everything.", ""])


def serve(host: str, port: int, asr_processes: int | None) -> None:
    logs.configure()
    with listen(host, port) as listener, closing(Store.open()) as store, Supervisor() as supervisor:
        url, address = local_url(listener), ip_address(listener.getsockname()[0])
        # In a process of its own, so that this one does not keep the converters in memory.
        supervisor.run_once(Service(("prepare",)))
        supervisor.start(_services(listener, asr_processes))
        supervisor.watch(until=lambda: _is_healthy(url))
        if not supervisor.stopping:
            print(_welcome(store, url, local=address.is_loopback), flush=True)
        supervisor.watch()
