"""Shows in the OpenAPI document what each operation needs."""

from typing import Any

from fastapi import FastAPI
from fastapi.routing import iter_route_contexts

from peerlode_gateway.access.operations import need_of
from peerlode_gateway.access.scopes import Scope

_SCHEME = {
    "type": "http",
    "scheme": "bearer",
    "description": "A key from `peerlode keys create`, or an OIDC access token. A server without keys needs neither.",
}


def describe(app: FastAPI, document: dict[str, Any]) -> None:
    document.setdefault("components", {}).setdefault("securitySchemes", {})["bearer"] = _SCHEME
    for route in iter_route_contexts(app.routes):
        for method in route.methods or ():
            if not (operation := document["paths"].get(route.path_format, {}).get(method.lower())):
                continue
            need = need_of(route, method)
            operation["security"] = [{"bearer": [need.scope.value]}] if need.scope else []
            line = f"Needs the scope `{need.scope}`." if need.scope else "Needs no key."
            if need.scope is Scope.READ and not need.anonymous:
                line += " Never anonymous."
            operation["description"] = f"{operation.get('description', '')}\n\n{line}".lstrip()
