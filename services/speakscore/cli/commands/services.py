"""Commands that run the service, or a part of it."""

import os
import socket
from enum import StrEnum
from typing import Annotated

import typer

app = typer.Typer()

Host = Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 for every network.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


class WorkerKind(StrEnum):
    asr = "asr"
    features = "features"
    scoring = "scoring"
    callbacks = "callbacks"


@app.command()
def serve(
    port: Port = 8000,
    host: Host = "127.0.0.1",
    asr_processes: Annotated[
        int | None, typer.Option(min=1, help="One for each core by default, up to 8.")
    ] = None,
) -> None:
    """Run every service, each in its own process."""
    from speakscore.runtime import serving
    from speakscore.settings import spelling

    spelling.refuse_misspelt()
    serving.serve(host, port, asr_processes)


@app.command(hidden=True)
def set_up(url: Annotated[str, typer.Option()], local: bool = False, terminal: bool = False) -> None:
    """For `serve`: create or upgrade the store, and print the welcome."""
    from contextlib import closing

    from speakscore.responses.store import Store
    from speakscore.runtime.welcome import welcome
    from speakscore.settings import logs

    logs.configure()
    with closing(Store.open()) as store:
        print(welcome(store, url, local=local, terminal=terminal))


@app.command()
def api(
    port: Port = 8000,
    host: Host = "127.0.0.1",
    inherited: Annotated[int | None, typer.Option("--socket", hidden=True)] = None,
) -> None:
    """Run the HTTP API alone."""
    from speakscore.ingest import server
    from speakscore.ingest.listener import listen, local_url
    from speakscore.runtime.bundle_check import check_bundle
    from speakscore.runtime.store import opened_store
    from speakscore.settings import logs
    from speakscore.sittings.links import note_served_url

    logs.configure()
    with opened_store(wait=True) as store:
        listener = listen(host, port) if inherited is None else socket.socket(fileno=inherited)
        note_served_url(store.settings, local_url(listener))
        server.run(store, listener, check_bundle)


@app.command()
def worker(
    stage: WorkerKind,
    processes: Annotated[int, typer.Option(min=1, help="Answers worked on at the same time.")] = 1,
    recogniser: Annotated[
        str | None, typer.Option(help="For asr: serve only this recogniser's queue.")
    ] = None,
) -> None:
    """Run the worker of one stage. On SIGTERM it finishes what it holds."""
    # Before NumPy loads: idle BLAS threads spin, and take the recogniser's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from speakscore.settings import logs, spelling

    spelling.refuse_misspelt()
    logs.configure()
    if stage is WorkerKind.callbacks:
        from speakscore.callbacks import worker as callbacks

        callbacks.run()
        return

    from speakscore.runtime import stages
    from speakscore.runtime.worker import run
    from speakscore.settings import load_settings

    makers = {
        WorkerKind.asr: lambda: stages.asr_worker(recogniser),
        WorkerKind.features: stages.features_worker,
        WorkerKind.scoring: stages.scoring_worker,
    }
    run(load_settings(), makers[stage](), processes)


@app.command()
def prepare(
    language: Annotated[str, typer.Option(help="Fetch what this language needs too.")] = "en",
) -> None:
    """Download and convert the speech models, as `serve` and the workers do when they start."""
    from speakscore.asr import stage as asr
    from speakscore.features import stage as features
    from speakscore.models.recipe import configured_recognisers, default_recogniser

    for recogniser in dict.fromkeys([*configured_recognisers(), default_recogniser(language)]):
        asr.prepare(recogniser)
    for code in {"en", language}:
        features.prepare(code)


@app.command()
def health() -> None:
    """Exit 0 if the database, the audio store and the broker can be used."""
    from contextlib import closing

    from speakscore.errors import SpeakscoreError
    from speakscore.responses import erasure
    from speakscore.responses.store import Store
    from speakscore.runtime.store import NEEDS_SETTINGS, has_database
    from speakscore.settings import load_settings, spelling

    spelling.refuse_misspelt()
    if not has_database():
        raise SpeakscoreError(
            f"There is no database at {load_settings().embedded_database}. {NEEDS_SETTINGS}"
        )
    with closing(Store(load_settings())) as store:
        store.check()
        erasure.check(store)
        store.broker.check()
    print("ok")
