"""The endpoint that Prometheus scrapes."""

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from speakscore.errors import Unauthorised
from speakscore.ingest.dependencies import StoreDep
from speakscore.ingest.metrics import Scrape

router = APIRouter(tags=["monitoring"])


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def get_metrics(request: Request, store: StoreDep) -> Response:
    """Get the metrics, summed over the service. A key adds its tenant's series; an operator's adds all."""
    if request.state.caller is None and "authorization" in request.headers:
        # A revoked key must show as a failed scrape, not as series that quietly end.
        raise Unauthorised("Send a valid API key, or none.")
    return Response(generate_latest(Scrape(store, request.state.caller)), media_type=CONTENT_TYPE_PLAIN_0_0_4)
