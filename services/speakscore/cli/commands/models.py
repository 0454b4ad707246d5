"""Rolling models out on a running service."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from speakscore.cli.options import TenantOption
from speakscore.cli.views.tables import print_table
from speakscore.runtime.store import opened_store

app = typer.Typer()
models_app = typer.Typer(help="List, add, promote and roll back the service's models.", no_args_is_help=True)
app.add_typer(models_app, name="models")

ModelArgument = Annotated[str, typer.Argument(help="NAME@VERSION, or NAME.")]


@models_app.command("list")
def list_models(tenant: TenantOption = "default") -> None:
    """List the shipped models and the tenant's own, newest first."""
    from speakscore.models import rollout

    with opened_store(tenant) as store, store.read() as conn:
        models = rollout.models(conn, tenant)
    rows = ([f"{m.name}@{m.version}", m.language, m.role, ", ".join(m.traits), m.refusal] for m in models)
    print_table(["model", "language", "role", "traits", "note"], rows)


@models_app.command()
def add(folder: Path, tenant: TenantOption = "default") -> None:
    """Store a bundle, and print its NAME@VERSION. It is not live until promoted."""
    from speakscore.models import archives
    from speakscore.models import queries as bundles
    from speakscore.runtime.bundle_check import check_bundle

    with opened_store(tenant) as store:
        print(bundles.add(store, tenant, archives.archive(folder), check_bundle).reference)


@models_app.command()
def promote(model: ModelArgument, tenant: TenantOption = "default") -> None:
    """Make a model the live one of its language."""
    from speakscore.workflow import promotion

    with opened_store(tenant) as store:
        live = promotion.promote(store, tenant, model)
    print(f"{live.name}@{live.version} is live for {live.language}.")
    if live.warnings:
        heading = "Warning: it has not met the usual thresholds. `speakscore models rollback` undoes this."
        print(heading, *live.warnings, sep="\n  ", file=sys.stderr)


@models_app.command()
def rollback(language: str = "en", tenant: TenantOption = "default") -> None:
    """Undo the latest promotion."""
    from speakscore.models import rollout

    with opened_store(tenant) as store, store.write() as conn:
        live = rollout.roll_back(conn, tenant, language)
    print(f"{f'{live.name}@{live.version}' if live else 'No model'} is live for {language}.")
    if live:
        print(
            "Answers that were scored or queued meanwhile keep the withdrawn model. "
            f"`speakscore models rescore {live.name}@{live.version}` moves those that have ended.",
            file=sys.stderr,
        )


@models_app.command()
def shadow(model: ModelArgument, tenant: TenantOption = "default") -> None:
    """Let a model score each new answer too, for comparison only."""
    from speakscore.models import rollout

    with opened_store(tenant) as store, store.write() as conn:
        candidate = rollout.deploy(conn, tenant, model, "shadow")
    print(f"{candidate.name}@{candidate.version} scores in shadow for {candidate.language}.")


@models_app.command()
def stop_shadow(language: str = "en", tenant: TenantOption = "default") -> None:
    """Stop shadow scoring. The scores so far are kept."""
    from speakscore.models import rollout

    with opened_store(tenant) as store, store.write() as conn:
        rollout.stop_shadow(conn, tenant, language)
    print(f"No model scores in shadow for {language}.")


@models_app.command()
def rescore(
    model: ModelArgument,
    item_id: Annotated[str | None, typer.Option(help="Only the answers to this item.")] = None,
    speaker: Annotated[str | None, typer.Option(help="Only this speaker's answers.")] = None,
    tenant: TenantOption = "default",
) -> None:
    """Score stored answers with a model. Each gets a new revision and its callback; earlier ones are kept."""
    from speakscore.responses import rework
    from speakscore.responses.queries import Filter

    with opened_store(tenant) as store:
        count = rework.rescore_all(store, tenant, model, Filter(speaker=speaker, item_id=item_id))
    print(f"Answers queued for rescoring: {count}")
