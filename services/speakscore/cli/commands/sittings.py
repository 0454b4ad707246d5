"""Tests that candidates take."""

from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from speakscore.cli.options import LOCAL_URL, TenantOption
from speakscore.cli.views.tables import print_table
from speakscore.runtime.store import opened_store

if TYPE_CHECKING:
    from speakscore.responses.store import Store

app = typer.Typer()
tests_app = typer.Typer(help="Make candidates' links and read their reports.", no_args_is_help=True)
app.add_typer(tests_app, name="tests")

Url = Annotated[
    str | None,
    typer.Option(
        envvar="SPEAKSCORE_URL",
        help="Where the service listens, unless SPEAKSCORE_PUBLIC_URL is set. By default, where it last did.",
    ),
]
Hours = Annotated[float, typer.Option(min=0.01, max=2160, help="How long the link works.")]


def _service_url(store: "Store", given: str | None) -> str:
    from speakscore.sittings.links import served_url

    return given or served_url(store.settings) or LOCAL_URL


@tests_app.command("demo")
def demo(
    fixed: Annotated[bool, typer.Option("--fixed", help="Six set items, not an adaptive test.")] = False,
    language: Annotated[str, typer.Option(help="`en` or `ja`.")] = "en",
    url: Url = None,
) -> None:
    """Print a link to a test from the uncalibrated demonstration bank."""
    from speakscore.languages import language_code
    from speakscore.runtime import demonstration

    form = "fixed" if fixed else "adaptive"
    with opened_store() as store:
        print(demonstration.link(store, _service_url(store, url), form, language_code(language)))


@tests_app.command("start")
def start(
    form: str,
    speaker: Annotated[str | None, typer.Option(help="The candidate.")] = None,
    hours: Hours = 24,
    url: Url = None,
    tenant: TenantOption = "default",
) -> None:
    """Start a test, and print its id and the candidate's link."""
    from speakscore.sittings.links import candidate_link
    from speakscore.workflow import sitting_intake

    with opened_store(tenant) as store:
        enrolment = sitting_intake.Enrolment(form, speaker)
        sitting, token = sitting_intake.start(store, tenant, enrolment, timedelta(hours=hours))
        print(sitting.id, candidate_link(_service_url(store, url), token))


@tests_app.command("link")
def link(test_id: str, hours: Hours = 24, url: Url = None, tenant: TenantOption = "default") -> None:
    """Print a link in place of the last. A test that expired or was spoiled by faults is reopened."""
    from speakscore.sittings.links import candidate_link
    from speakscore.workflow import sitting_intake

    with opened_store(tenant) as store:
        _, token = sitting_intake.renew(store, tenant, test_id, timedelta(hours=hours))
        print(candidate_link(_service_url(store, url), token))


@tests_app.command("list")
def list_tests(
    form: Annotated[str | None, typer.Option(help="Only tests of this form.")] = None,
    speaker: Annotated[str | None, typer.Option(help="Only this candidate's.")] = None,
    provisional: Annotated[
        bool | None,
        typer.Option("--provisional/--final", help="Only ended tests that need review, or do not."),
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many at most.")] = 50,
    tenant: TenantOption = "default",
) -> None:
    """List tests, newest first."""
    from speakscore.sittings import queries as sittings

    filters = sittings.SittingFilter(form, speaker, provisional=provisional)
    with opened_store(tenant) as store, store.read() as conn:
        reports = [sitting.report for sitting in sittings.listing(conn, tenant, filters, None, limit)]
    print_table(
        ["id", "started (UTC)", "form", "speaker", "status", "result", "passed", "needs review"],
        (
            [
                *(
                    report.id,
                    f"{report.created_at:%Y-%m-%d %H:%M}",
                    report.form,
                    report.speaker,
                    report.status,
                ),
                (estimate := report.total or report.ability) and estimate.value,
                report.decision and report.decision.passed,
                ", ".join(reason.code for reason in report.provisional_reasons),
            ]
            for report in reports
        ),
    )


@tests_app.command("report")
def report(test_id: str, tenant: TenantOption = "default") -> None:
    """Print a test's report as JSON."""
    from speakscore.sittings import queries as sittings

    with opened_store(tenant) as store, store.read() as conn:
        print(sittings.get(conn, tenant, test_id).report.model_dump_json(indent=2))
