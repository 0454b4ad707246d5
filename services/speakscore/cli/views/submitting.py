"""One run of `speakscore submit`: send, wait, write the table, and say what happened."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_cache_path
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from speakscore.cli.remote import connect, output
from speakscore.client import Fields
from speakscore.errors import SpeakscoreError
from speakscore.responses.export import csv_chunks
from speakscore.result import Result
from speakscore.runtime.batch import Batch, EntryError, Listing


def _journal(source: Path, url: str) -> Path:
    name = hashlib.sha256(os.fsencode(f"{url} {source.resolve()}")).hexdigest()[:32]
    return user_cache_path("speakscore") / "submit" / name


def submit(
    source: Path, listing: Listing, url: str, shared: Fields, batch_name: str, out: Path | None, wait: bool
) -> bool:
    """Submit the recordings and write the table. Returns False if any got no result, or failed."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    if listing.notice:
        console.print(listing.notice)
    for problem in listing.problems:
        console.print(problem)
    if not listing.entries:
        raise SpeakscoreError(f"There is no recording to send in {source}.")

    counts = Counter({"not sent": len(listing.problems)})
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    progress = Progress(*columns, console=console, redirect_stdout=False)
    with connect(url) as client, output(out) as file:
        batch = Batch(client, _journal(source, url), batch_name, shared)

        def results() -> Iterator[tuple[dict[str, str], Result]]:
            sent = []
            with progress:
                for entry in progress.track(listing.entries, description="Sending"):
                    try:
                        sent.append((entry.name, batch.send(entry)))
                    except EntryError as error:
                        console.print(f"{entry.name}: {error}")
                        counts["not sent"] += 1
                for name, response_id in progress.track(sent, description="Scoring" if wait else "Listing"):
                    result = client.wait(response_id) if wait else client.get(response_id)
                    counts[result.status] += 1
                    yield {"source": name}, result

        file.writelines(csv_chunks(results(), ["source"]))
    if batch.sent_again:
        console.print(f"{batch.sent_again} had been erased from the service, and were sent again.")
    console.print(", ".join(f"{count} {state}" for state, count in counts.most_common() if count))
    return not counts["not sent"] and not counts["failed"]
