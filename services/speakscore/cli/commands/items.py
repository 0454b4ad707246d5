"""The item bank."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from speakscore.cli.options import TenantOption
from speakscore.cli.views.tables import print_table
from speakscore.runtime.store import opened_store

if TYPE_CHECKING:
    from speakscore.items.irt import Parameters
    from speakscore.items.item import Item

app = typer.Typer()
items_app = typer.Typer(help="Import, list and calibrate test items.", no_args_is_help=True)
app.add_typer(items_app, name="items")

_WEAK_DISCRIMINATION = 0.5


def _parameter_cells(item: "Item | Parameters") -> list[str]:
    return [f"{item.discrimination:.2f}", " ".join(f"{threshold:.2f}" for threshold in item.thresholds)]


@items_app.command("import")
def import_items(
    file: Annotated[Path, typer.Argument(help="YAML, CSV, TSV or xlsx. Media paths are relative to it.")],
    tenant: TenantOption = "default",
) -> None:
    """Add items and forms, or new versions of them. A fault anywhere imports nothing."""
    from speakscore.items.bank_file import read_bank
    from speakscore.items.banks import import_bank

    bank = read_bank(file)
    with opened_store(tenant) as store:
        imported = import_bank(store, tenant, bank)
    print(f"Items: {len(imported.changed)} new or changed, {len(imported.unchanged)} unchanged.")
    if imported.forms:
        print(f"Forms: {', '.join(imported.forms)}")


@items_app.command("list")
def list_items(tenant: TenantOption = "default") -> None:
    """List the items in use, with their parameters."""
    from speakscore.items import queries as items

    with opened_store(tenant) as store, store.read() as conn:
        in_use = items.listing(conn, tenant)
    columns = ["id", "version", "kind", "language", "trait", "discrimination", "thresholds", "calibrated"]
    rows = (
        [i.id, i.version, i.kind, i.language, i.trait, *_parameter_cells(i), "yes" if i.calibrated else "no"]
        for i in in_use
    )
    print_table(columns, rows)


@items_app.command("export")
def export_items(tenant: TenantOption = "default") -> None:
    """Print the items in use as YAML that can be edited and imported again."""
    import yaml

    from speakscore.items import queries as items

    with opened_store(tenant) as store, store.read() as conn:
        in_use = items.listing(conn, tenant)
    dumped = (item.model_dump(mode="json", exclude={"version"}, exclude_none=True) for item in in_use)
    entries = [
        {"id": entry["id"]} | {key: value for key, value in entry.items() if value != []} for entry in dumped
    ]
    print(yaml.safe_dump({"items": entries}, sort_keys=False, allow_unicode=True), end="")


@items_app.command("retire")
def retire_item(item_id: str, tenant: TenantOption = "default") -> None:
    """Take an item out of use. Importing it again brings it back."""
    from speakscore.items import queries as items

    with opened_store(tenant) as store, store.write() as conn:
        items.retire(conn, tenant, item_id)


@items_app.command("calibrate")
def calibrate_items(
    tenant: TenantOption = "default",
    language: str = "en",
    min_answers: Annotated[int, typer.Option(min=20, help="An item with fewer keeps its parameters.")] = 200,
    afresh: Annotated[
        bool, typer.Option("--afresh", help="Estimate calibrated items too: a new scale.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the estimates and store nothing.")
    ] = False,
) -> None:
    """Estimate discrimination and thresholds from stored answers, and store them as new versions."""
    from rich.console import Console

    from speakscore.sittings import bank_calibration

    with opened_store(tenant) as store:
        with Console(stderr=True).status("Calibrating"):
            calibration = bank_calibration.calibrate_bank(
                store, tenant, language, min_answers=min_answers, afresh=afresh
            )
        changed = [] if dry_run else bank_calibration.apply(store, tenant, calibration, afresh=afresh)
    rows = []
    for finding in calibration.findings:
        if finding.estimate:
            weak = finding.estimate.discrimination < _WEAK_DISCRIMINATION
            note = "tells little of ability: check its key and cuts" if weak else ""
        else:
            note = "anchor" if finding.anchor else "too few answers"
        rows.append(
            [finding.item.id, finding.answers, *_parameter_cells(finding.estimate or finding.item), note]
        )
    print_table(["id", "answers", "discrimination", "thresholds", "note"], rows)
    print(
        f"{calibration.candidates} candidates, with mean ability {calibration.group_mean:.2f} "
        f"and SD {calibration.group_sd:.2f}. {len(changed)} items have a new version."
    )
