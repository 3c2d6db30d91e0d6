"""Puts the API together."""

from importlib.metadata import version

from fastapi import FastAPI
from prometheus_client import CollectorRegistry

from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.settings import Settings
from peerlode_gateway.guard import Guard
from peerlode_gateway.metrics import Metrics
from peerlode_gateway.problems import answer_with_problems
from peerlode_gateway.routes import (
    connections,
    corrections,
    harvests,
    health,
    imports,
    network,
    reviews,
    search,
    suggestions,
    topics,
    trainings,
    wiki,
)


def create_app(settings: Settings, database: Database, clients: Clients) -> FastAPI:
    app = FastAPI(
        title="peerlode",
        version=version("peerlode"),
        summary="An academic network and expert finder that answers with evidence.",
        generate_unique_id_function=lambda route: route.name,
        redoc_url=None,
    )
    app.state.settings, app.state.database = settings, database
    app.state.clients, app.state.metrics = clients, CollectorRegistry()
    # Ids may hold slashes, so the routes that end in one come last.
    modules = (
        search,
        connections,
        suggestions,
        reviews,
        imports,
        harvests,
        corrections,
        topics,
        trainings,
        wiki,
        network,
    )
    for module in modules:
        app.include_router(module.router, prefix="/v1")
    app.include_router(health.router)
    answer_with_problems(app)
    app.add_middleware(Guard)
    app.add_middleware(Metrics, registry=app.state.metrics)
    return app
