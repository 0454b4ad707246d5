"""Runs the papers' experiments, from a rated table to their results."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from speakscore.modelling.datasets.examples import targets
from speakscore.modelling.datasets.ratings import parse_traits
from speakscore.modelling.experiments import chen, ono
from speakscore.modelling.experiments.inputs import (
    extract_examples,
    populations,
    speakers_to_split,
    standardised_rows,
)
from speakscore.modelling.experiments.splits import speaker_split
from speakscore.ratings.agreement import rounded
from speakscore.runtime.progress import with_progress


@dataclass(frozen=True)
class Experiments:
    """The papers' experiments, with the options that they share."""

    language: str
    seed: int
    cache: Path | None
    workers: int

    def chen(
        self,
        table: Path,
        trait: str,
        band_edges: Sequence[float] | None,
        group_by: Sequence[str],
        repeats: int,
    ) -> dict[str, Any]:
        """Compare one tree with feature bagging. Without `band_edges`, the bands are whole points."""
        scales = parse_traits([trait])
        examples, layout = extract_examples(
            table, scales, "chen", self.language, group_by, self.cache, self.workers
        )
        rows, layout = standardised_rows(examples, layout, np.ones(len(examples), bool))
        rated = targets(examples, *scales)
        bands = np.searchsorted(sorted(band_edges), rated, "right") + 1.0 if band_edges else rounded(rated)
        speakers, groups = speakers_to_split(examples), populations(examples)
        progress = with_progress("Repeating")
        return chen.run(rows, layout["chen"], bands, speakers, groups, repeats, self.seed, progress)

    def ono(self, table: Path, traits: Sequence[str], test: Path | None) -> dict[str, Any]:
        """Compare regression with linear SVR. Without a `test` table, a fifth of the speakers is held out."""
        scales = parse_traits(traits)
        examples, layout = extract_examples(table, scales, "ono", self.language, (), self.cache, self.workers)
        if test:
            held_out, _ = extract_examples(test, scales, "ono", self.language, (), self.cache, self.workers)
            train, examples = np.arange(len(examples) + len(held_out)) < len(examples), examples + held_out
        else:
            first = np.nan_to_num(targets(examples, next(iter(scales))))
            train = speaker_split(speakers_to_split(examples), first, 4, np.random.default_rng(self.seed))
        rows, layout = standardised_rows(examples, layout, train)
        rated = {trait: targets(examples, trait) for trait in scales}
        return ono.run(rows, layout, rated, train, self.seed, with_progress("Fitting"))
