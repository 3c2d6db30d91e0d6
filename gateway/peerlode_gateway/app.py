"""Puts the API together."""

from functools import partial
from importlib import import_module
from importlib.metadata import version

from prometheus_client import CollectorRegistry
from starlette.middleware.gzip import GZipMiddleware

from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.settings import Settings
from peerlode_gateway.cors import Cors, origins_of
from peerlode_gateway.etags import ETags
from peerlode_gateway.guard import protect
from peerlode_gateway.idempotency.middleware import Idempotency
from peerlode_gateway.metrics import Metrics
from peerlode_gateway.problems import Faults, answer_with_problems
from peerlode_gateway.request_ids import RequestIds
from peerlode_gateway.routes import events, health
from peerlode_gateway.routing import Api

# Ids may hold slashes, so `network`, whose routes end in one, follows every module that has a route under an id.
# Otherwise, those that commands ask for most come first.
_UNDER_V1 = (
    "search",
    "imports",
    "connections",
    "suggestions",
    "topics",
    "wiki",
    "reviews",
    "corrections",
    "profiles",
    "lookups",
    "network",
    "exports",
    "harvests",
    "enrichments",
    "trainings",
    "reindexings",
    "keys",
    "roster",
)


def create_app(settings: Settings, database: Database, clients: Clients) -> Api:
    app = Api(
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


def _add_routes(app: Api) -> None:
    def include(module: str, prefix: str = "") -> None:
        app.include_router(import_module(f"peerlode_gateway.{module}").router, prefix=prefix)

    app.include_router(health.router)  # at once, because the guard lets probes pass without looking for their route
    app.later += [partial(include, f"routes.{name}", "/v1") for name in _UNDER_V1]
    app.later += [partial(include, "routes.docs"), partial(include, "web"), partial(events.add_to, app)]
