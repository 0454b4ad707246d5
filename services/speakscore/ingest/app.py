"""The HTTP API."""

from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI

from speakscore.ingest import problems, routes
from speakscore.ingest.dependencies import refuse_unknown_parameters
from speakscore.ingest.gate import Gate
from speakscore.ingest.pacing import Pacer
from speakscore.ingest.routes import callbacks
from speakscore.ingest.waiter import Waiter
from speakscore.models.bundle import BundleCheck
from speakscore.responses.store import Store


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        document = super().openapi()
        document["components"]["schemas"]["Problem"] = problems.Problem.model_json_schema(
            mode="serialization"
        )
        return document


def create_app(store: Store, check_bundle: BundleCheck) -> FastAPI:
    """`check_bundle` is given by the caller, since it runs the scorers and no service imports another."""
    app = _Api(
        title="speakscore",
        summary="Scores spoken test answers.",
        version=version("speakscore"),
        docs_url=None,
        redoc_url=None,
        dependencies=[Depends(refuse_unknown_parameters)],
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.store = store
    app.state.check_bundle = check_bundle
    app.state.waiter = Waiter(store)
    app.state.pacer = Pacer()
    app.add_middleware(Gate, store=store)
    problems.install(app)
    for router in routes.routers():
        app.include_router(router, responses=problems.PROBLEMS)
    app.webhooks.include_router(callbacks.webhooks)
    return app
