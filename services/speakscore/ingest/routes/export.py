"""Results as a table."""

from collections.abc import AsyncIterator, Iterator

from fastapi import APIRouter, Request
from starlette.responses import StreamingResponse

from speakscore.ingest.dependencies import FilterDep, StoreDep, Tenant
from speakscore.responses import queries as responses
from speakscore.responses.export import STEP_ROWS, csv_chunks
from speakscore.responses.queries import Filter
from speakscore.responses.store import Store
from speakscore.result import Result
from speakscore.workflow.exporting import Cells, related_cells

router = APIRouter(tags=["responses"])


def _results(store: Store, tenant: str, filters: Filter) -> Iterator[tuple[Cells, Result]]:
    """Yield every matching result, holding a connection for only one page at a time."""
    cursor = None
    while True:
        with store.read() as conn:
            page = responses.page(conn, tenant, filters, STEP_ROWS, cursor, with_phones=False)
            related = related_cells(conn, [result.id for result in page.items])
        yield from ((related[result.id], result) for result in page.items)
        if (cursor := page.next_cursor) is None:
            return


@router.get("/v1/export", response_class=StreamingResponse, responses={200: {"content": {"text/csv": {}}}})
async def export_results(
    request: Request, store: StoreDep, tenant: Tenant, filters: FilterDep
) -> StreamingResponse:
    """Export each answer's latest result as CSV that is safe to open in a spreadsheet, in list order."""
    chunks = request.app.state.pacer.paced(request, csv_chunks(_results(store, tenant, filters)))
    # The first piece comes after the last read, so an outage is a problem document and not half a table.
    first = await anext(chunks, b"")

    async def every_chunk() -> AsyncIterator[bytes]:
        yield first
        async for chunk in chunks:
            yield chunk

    headers = {"Content-Disposition": 'attachment; filename="results.csv"', "Cache-Control": "no-store"}
    return StreamingResponse(every_chunk(), media_type="text/csv", headers=headers)
