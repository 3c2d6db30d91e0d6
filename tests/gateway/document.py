"""The OpenAPI document, made without a server."""

from unittest.mock import Mock

from peerlode_core.settings import Settings
from peerlode_gateway.app import create_app

DOCUMENT = create_app(Settings(), Mock(), Mock()).openapi()
SHAPES = DOCUMENT["components"]["schemas"]
OPERATIONS = {
    operation["operationId"]: operation | {"method": method.upper(), "path": path}
    for path, methods in DOCUMENT["paths"].items()
    for method, operation in methods.items()
}


def resolved(node):
    kind, _, name = node.get("$ref", "").removeprefix("#/components/").partition("/")
    return DOCUMENT["components"][kind][name] if name else node


def fields_of(operation):
    """The names of its path and query parameters, and of every field of its body, however deep."""

    def within(node):
        if isinstance(node, dict):
            node = resolved(node)
            yield from node.get("properties", ())
        for inner in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
            yield from within(inner)

    named = {one["name"] for one in map(resolved, operation["parameters"]) if one["in"] != "header"}
    return named | set(within(operation.get("requestBody")))
