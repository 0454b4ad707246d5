"""Results as a table."""

from collections.abc import Iterator
from itertools import chain

from fastapi import APIRouter
from starlette.responses import StreamingResponse

from speakscore.ingest.dependencies import StoreDep, Tenant, Wanted
from speakscore.responses import queries as responses
from speakscore.responses.export import csv_chunks
from speakscore.responses.queries import Filter
from speakscore.responses.store import Store
from speakscore.result import Result

_PAGE = 200

router = APIRouter(tags=["responses"])


def _results(store: Store, tenant: str, wanted: Filter) -> Iterator[Result]:
    """A connection is held for a page at a time."""
    cursor = None
    while True:
        with store.read() as conn:
            page = responses.page(conn, tenant, wanted, _PAGE, cursor)
        yield from page.items
        if (cursor := page.next_cursor) is None:
            return


@router.get("/v1/export", response_class=StreamingResponse, responses={200: {"content": {"text/csv": {}}}})
def export_results(store: StoreDep, tenant: Tenant, wanted: Wanted) -> StreamingResponse:
    """The latest result of each answer as CSV, in the order of the list, safe to open in a spreadsheet."""
    chunks = csv_chunks(({}, result) for result in _results(store, tenant, wanted))
    # The first piece comes after the last read, so an outage is a problem document and not half a table.
    first = next(chunks)
    headers = {"Content-Disposition": 'attachment; filename="results.csv"', "Cache-Control": "no-store"}
    return StreamingResponse(chain([first], chunks), media_type="text/csv", headers=headers)
