"""What kind of operation a route is, as far as the API's conventions depend on it."""

from collections.abc import Iterator

from fastapi import FastAPI
from fastapi.routing import APIRoute, RouteContext, iter_route_contexts

from peerlode_gateway.access import Scope
from peerlode_gateway.shapes import Job


def of(app: FastAPI) -> Iterator[RouteContext]:
    routes = iter_route_contexts(app.routes)
    return (route for route in routes if isinstance(route.original_route, APIRoute) and route.include_in_schema)


def is_public(route: RouteContext) -> bool:
    need = getattr(route.endpoint, "need", None)
    return need is not None and need.scope is None


def holds_job(route: RouteContext) -> bool:
    field = getattr(route.response_model, "model_fields", {}).get("job")
    return field is not None and field.annotation is Job


def gets_job(route: RouteContext) -> bool:
    return holds_job(route) and route.methods == {"GET"} and str(route.path).endswith("/{job}")


def is_write(route: RouteContext) -> bool:
    """A POST that only reads, such as a search, is none. One that starts a job is."""
    need = getattr(route.endpoint, "need", None)
    may_change = need is None or need.scope in (Scope.WRITE, Scope.ADMIN) or route.status_code == 202
    return may_change and not (route.methods or set()) & {"GET", "HEAD"}
