"""Where a command takes its rated answers from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from speakscore.languages import get_language
from speakscore.modelling.datasets.rated_set import RatedSet
from speakscore.modelling.datasets.ratings import Scales, trait_columns
from speakscore.modelling.datasets.table import from_table
from speakscore.runtime.store import opened_store
from speakscore.tabular.manifest import read_audio_table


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
        from speakscore.modelling.datasets.stored import from_store

        with opened_store(self.tenant) as store:
            yield from_store(store, self.tenant, scales, language, self.ignore_text)

    def rated_traits(self, scales: Scales) -> Scales:
        """Return the model's traits that the table has columns for, or all of them if it has none."""
        if not self.table:
            return scales
        columns = read_audio_table(self.table).columns
        return {trait: scale for trait, scale in scales.items() if trait_columns(trait, columns)} or scales
