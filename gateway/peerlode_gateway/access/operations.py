"""Which operation a request is for, and what that needs, known before any of its body is read."""

from dataclasses import replace
from functools import lru_cache
from re import Pattern
from typing import Any, NamedTuple

from fastapi.routing import APIRoute, RouteContext, iter_route_contexts

from peerlode_gateway.access.scopes import Need, Scope
from peerlode_gateway.routing import Api

PAGE, ADMINS_ONLY = Need(None), Need(Scope.ADMIN)


class Operation(NamedTuple):
    need: Need
    route: Any = None


def need_of(route: RouteContext, method: str) -> Need:
    """Pages and files are public. Anything else that declares nothing is for admins."""
    path = route.path or ""
    need: Need | None = getattr(route.endpoint, "need", None)
    if not need:
        is_operation = isinstance(route.original_route, APIRoute) and route.include_in_schema
        return ADMINS_ONLY if is_operation or method not in ("GET", "HEAD") or path.startswith("/v1") else PAGE
    is_job = "{job}" in path or route.status_code == 202  # anonymous callers cannot be told apart, so own none
    return replace(need, anonymous=need.anonymous and not is_job)


class Operations:
    def __init__(self, app: Api) -> None:
        self._app, self._routes_for = app, lru_cache(16)(self._list_routes)

    def find(self, method: str, path: str) -> Operation:
        """The first route that fits, as in the router. If none does, the router's 404 or 405 reveals nothing."""
        for pattern, operation in self._routes_for(method, len(self._app.routes)):
            if pattern.match(path):
                return operation
        if self._app.grow():
            return self.find(method, path)
        return Operation(Need(Scope.READ) if path.startswith("/v1") else PAGE)

    def _list_routes(self, method: str, size: int) -> list[tuple[Pattern[str], Operation]]:
        """With the app's `size` in the cache's key, no list outlasts an addition."""
        routes = [route for route in iter_route_contexts(self._app.routes) if method in (route.methods or [method])]
        found = [(route.path_regex, Operation(need_of(route, method), route.original_route)) for route in routes]
        return found + self._routes_for("GET", size) if method == "HEAD" else found
