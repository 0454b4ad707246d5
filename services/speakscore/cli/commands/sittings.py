"""Tests that candidates take."""

from datetime import timedelta
from typing import Annotated

import typer

from speakscore.cli.options import LOCAL_URL, TenantOption
from speakscore.runtime.store import opened_store

app = typer.Typer()
tests_app = typer.Typer(help="Make candidates' links and read their reports.", no_args_is_help=True)
app.add_typer(tests_app, name="tests")

Url = Annotated[
    str,
    typer.Option(
        envvar="SPEAKSCORE_URL", help="Where the service listens, unless SPEAKSCORE_PUBLIC_URL is set."
    ),
]


@tests_app.command("demo")
def demo(
    fixed: Annotated[bool, typer.Option("--fixed", help="Six set items, not an adaptive test.")] = False,
    language: Annotated[str, typer.Option(help="`en` or `ja`.")] = "en",
    url: Url = LOCAL_URL,
) -> None:
    """Print a link to a test from the uncalibrated demonstration bank."""
    from speakscore.languages import language_code
    from speakscore.runtime import demonstration

    with opened_store() as store:
        print(demonstration.link(store, url, "fixed" if fixed else "adaptive", language_code(language)))


@tests_app.command("start")
def start(
    form: str,
    speaker: Annotated[str | None, typer.Option(help="The candidate.")] = None,
    hours: Annotated[float, typer.Option(min=0.01, max=2160, help="How long the link works.")] = 24,
    url: Url = LOCAL_URL,
    tenant: TenantOption = "default",
) -> None:
    """Start a test, and print its id and the candidate's link."""
    from speakscore.sittings.links import candidate_link
    from speakscore.workflow import sitting_intake

    with opened_store(tenant) as store:
        enrolment = sitting_intake.Enrolment(form, speaker)
        sitting, token = sitting_intake.start(store, tenant, enrolment, timedelta(hours=hours))
    print(sitting.id, candidate_link(url, token))


@tests_app.command("report")
def report(test_id: str, tenant: TenantOption = "default") -> None:
    """Print a test's report as JSON."""
    from speakscore.sittings import queries as sittings

    with opened_store(tenant) as store, store.read() as conn:
        print(sittings.get(conn, tenant, test_id).report.model_dump_json(indent=2))
