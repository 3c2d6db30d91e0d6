"""Puts the API together."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from prometheus_client import CollectorRegistry
from starlette.middleware.gzip import GZipMiddleware

from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.settings import Settings
from peerlode_gateway import web
from peerlode_gateway.cors import Cors, origins_of
from peerlode_gateway.etags import ETags
from peerlode_gateway.guard import protect
from peerlode_gateway.idempotency.middleware import Idempotency
from peerlode_gateway.metrics import Metrics
from peerlode_gateway.problems import Faults, answer_with_problems
from peerlode_gateway.request_ids import RequestIds
from peerlode_gateway.routes import (
    connections,
    corrections,
    docs,
    enrichments,
    events,
    exports,
    harvests,
    health,
    imports,
    lookups,
    network,
    profiles,
    reindexings,
    reviews,
    search,
    suggestions,
    topics,
    trainings,
    wiki,
)


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        from peerlode_gateway.openapi import document  # no command waits for it

        self.openapi_schema = self.openapi_schema or document.of(self)
        return self.openapi_schema


def create_app(settings: Settings, database: Database, clients: Clients) -> FastAPI:
    app = _Api(
        title="peerlode",
        version=version("peerlode"),
        summary="An academic network and expert finder that answers with evidence.",
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        docs_url=None,
        redoc_url=None,
    )
    app.state.settings, app.state.database = settings, database
    app.state.clients, app.state.metrics = clients, CollectorRegistry()
    _add_routes(app)
    answer_with_problems(app)
    # From the inside out.
    app.add_middleware(Idempotency, database=database, largest_body=settings.max_upload_mb * 1_000_000)
    app.add_middleware(ETags)
    protect(app)
    app.add_middleware(Faults)
    app.add_middleware(GZipMiddleware, minimum_size=1000, compresslevel=2)
    if origins := origins_of(settings):
        app.add_middleware(Cors, origins=origins)
    app.add_middleware(Metrics, registry=app.state.metrics)
    app.add_middleware(RequestIds)
    return app


def _add_routes(app: FastAPI) -> None:
    # Ids may hold slashes, so the routes that end in one come last.
    modules = (
        search,
        connections,
        suggestions,
        reviews,
        imports,
        harvests,
        enrichments,
        profiles,
        corrections,
        topics,
        trainings,
        reindexings,
        wiki,
        exports,
        lookups,
        network,
    )
    for module in modules:
        app.include_router(module.router, prefix="/v1")
    app.include_router(health.router)
    app.include_router(docs.router)
    app.include_router(web.router)
    events.add_to(app)
