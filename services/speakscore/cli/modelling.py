"""What `train` and `evaluate` do between reading their options and printing."""

import json
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from speakscore.audio_table import read_audio_table
from speakscore.bundle import Bundle, BundleError, Manifest, open_bundle, shipped_bundles
from speakscore.cli.admin import opened_store, print_table
from speakscore.cli.rated import RatedSet, from_table
from speakscore.errors import SpeakscoreError
from speakscore.features.families import FAMILIES, check_families
from speakscore.languages import get_language
from speakscore.recipes import best_aligner, configured_recognisers
from speakscore.records import Recipe
from speakscore.scoring.evaluation import display
from speakscore.scoring.evaluation.findings import ScoredAnswer
from speakscore.scoring.experiments.ono import ACOUSTIC, DECODED
from speakscore.scoring.training.ratings import Scales, trait_columns

FAMILY_SETS = {"ono": (*DECODED, *ACOUSTIC), "decoded": DECODED, "acoustic": ACOUSTIC}


@dataclass(frozen=True)
class Source:
    """A table, or else the tenant's stored answers."""

    table: Path | None
    tenant: str
    ignore_text: bool
    group_by: Sequence[str]
    cache: Path | None

    @contextmanager
    def opened(self, scales: Scales, language: str) -> Iterator[RatedSet]:
        get_language(language)
        if self.table:
            table = read_audio_table(self.table, language, self.ignore_text)
            yield from_table(table, scales, self.group_by, self.cache)
            return
        from speakscore.cli.rated_store import from_store

        with opened_store(self.tenant) as store:
            yield from_store(store, self.tenant, scales, language, self.ignore_text)

    def rated_traits(self, scales: Scales) -> Scales:
        """Those of a model's traits that the table has columns for, or all where it has none."""
        if not self.table:
            return scales
        columns = read_audio_table(self.table).columns
        return {trait: scale for trait, scale in scales.items() if trait_columns(trait, columns)} or scales


def training_recipe(
    language: str,
    families: str | None,
    unit: Literal["span", "answer"] = "answer",
    recogniser: str | None = None,
    second_recogniser: str | None = None,
    any_recogniser: bool = False,
) -> Recipe:
    recogniser = recogniser or configured_recognisers()[0]
    aligner = best_aligner("" if any_recogniser else recogniser, language)
    has_encoder = recogniser.startswith("whisper:") and not any_recogniser
    offered = [name for name in FAMILIES if name != "encoder" or has_encoder]
    written = re.findall(r"[^,\s]+", (families or "").lower())
    asked = [family for name in written for family in FAMILY_SETS.get(name, [name])] or offered
    check_families(asked)
    if not set(asked) <= set(offered):
        raise SpeakscoreError(
            "The `encoder` family needs a Whisper recogniser, and rules out --any-recogniser."
        )
    return Recipe(
        recogniser, second_recogniser, aligner, tuple(name for name in offered if name in asked), unit
    )


def bundle_name(name: str | None, out: Path) -> str:
    """Checked before the long work, as is the folder."""
    name = name or re.sub(r"[^\w.+-]+", "-", out.resolve().name).strip(".+-")[:64]
    if not re.fullmatch(r"\w[\w.+-]{0,63}", name) or name in shipped_bundles():
        raise BundleError(
            f"{name!r} cannot name a model. Give a --name of letters and digits, not a shipped model's."
        )
    try:
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()):
            open_bundle(out)
    except OSError as error:
        raise BundleError(f"The folder {out} cannot be made: {error.strerror}.") from error
    except BundleError:
        raise BundleError(f"{out} holds other files than a model. Choose a new folder.") from None
    return name


def wanted_manifest(
    name: str, language: str, scales: Scales, recipe: Recipe, construct: str | None, any_recogniser: bool
) -> Manifest:
    return Manifest(
        name=name,
        language=language,
        construct=construct or ", ".join(scales),
        recipe=recipe,
        any_recogniser=any_recogniser,
        traits=dict(scales),
        scorer="table",
    )


def trained_on(bundle: Bundle) -> Mapping[str, list[str]]:
    has_evaluation = (bundle.folder / "evaluation.json").exists()
    return bundle.document("evaluation").get("trained_on", {}) if has_evaluation else {}


def print_evaluation(evaluation: Mapping[str, Any], as_json: bool, in_full: bool) -> None:
    for warning in evaluation["warnings"]:
        print(f"Warning: {warning}", file=sys.stderr)
    if as_json:
        print(json.dumps({key: value for key, value in evaluation.items() if key != "trained_on"}))
        return
    for name, trait in evaluation["traits"].items() if in_full else ():
        print(f"{name}\n")
        for header, rows in (display.statistics_grid(trait), display.groups_grid(trait)):
            if rows:
                print_table(header, rows)
                print()
    print_table(*display.summary_grid(evaluation))
    print(f"\n{display.counts(evaluation)}")


def write_report(
    path: Path, title: str, evaluation: Mapping[str, Any], scored: Sequence[ScoredAnswer]
) -> None:
    from speakscore.scoring.evaluation.report import render_report  # matplotlib is slow to import

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(render_report(title, evaluation, scored), "utf-8")
    except OSError as error:
        raise SpeakscoreError(f"The report {path} cannot be written: {error.strerror}.") from error
    print(f"Wrote the report {path}", file=sys.stderr)
