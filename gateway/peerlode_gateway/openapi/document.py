"""Puts the document together."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

import orjson
from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from peerlode_gateway import operations
from peerlode_gateway.access import documenting
from peerlode_gateway.openapi import conventions

Json = dict[str, Any]
_GENERIC = re.compile(r'(?<=["/])([A-Z][A-Za-z]+_)+_*(?=")')


@cache
def notes() -> Json:
    return tomllib.loads(files(__package__).joinpath("notes.toml").read_text(encoding="utf-8"))


def of(app: FastAPI) -> Json:
    tags = [{"name": name, "description": text} for name, text in notes()["tags"].items()]
    about = {"summary": app.summary, "description": notes()["introduction"], "tags": tags}
    document = _with_plain_names(get_openapi(title=app.title, version=app.version, routes=app.routes, **about))
    conventions.define(document["components"])
    for route in operations.of(app):
        for method in route.methods or ():
            operation = document["paths"][route.path_format][method.lower()]
            operation["summary"] = operation["summary"].capitalize()
            _annotate(operation, str(route.path_format))
            conventions.apply(operation, route)
    documenting.describe(app, document)
    for name, schema in document["components"]["schemas"].items():
        _tidy(schema, notes()["shapes"].get(name, {}))
    return document


def _with_plain_names(document: Json) -> Json:
    """Pydantic's Page_Paper_ becomes PaperPage, since a generated client has these names as types."""

    def plain_name(found: re.Match[str]) -> str:
        return "".join(reversed(found[0].strip("_").split("_")))

    plain: Json = orjson.loads(_GENERIC.sub(plain_name, orjson.dumps(document).decode()))
    return plain


def _annotate(operation: Json, path: str) -> None:
    for parameter in operation.get("parameters", ()):
        if parameter["in"] == "path":  # the segment before it says what it is the id of
            note = notes()["paths"].get(path.partition(f"/{{{parameter['name']}}}")[0].rpartition("/")[2], {})
        else:
            note = notes()["queries"].get(operation["operationId"], {}).get(parameter["name"], {})
        parameter |= note | parameter
        parameter["schema"] = _never_null(parameter["schema"])
    operation.get("parameters", []).sort(key=lambda parameter: not parameter["required"])
    if example := notes()["bodies"].get(operation["operationId"]):
        content = next(iter(operation["requestBody"]["content"].values()))
        content["examples"] = {name: {"summary": name, "value": value} for name, value in example.items()}


def _never_null(schema: Json) -> Json:
    """A URL cannot say null. It leaves the parameter out."""
    kinds = [kind for kind in schema.pop("anyOf", ()) if kind != {"type": "null"}]
    schema = schema | (kinds[0] if len(kinds) == 1 else {"anyOf": kinds} if kinds else {})
    return {key: value for key, value in schema.items() if key not in ("title", "description")}


def _tidy(schema: Json, examples: Json) -> None:
    schema.pop("title", None)
    for name, field in schema.get("properties", {}).items():
        field.pop("title", None)
        if name in examples:
            field["examples"] = [examples[name]]
        # Generators make a field with a default required, as it is in an answer. In a request it is not.
        if (default := field.pop("default", None)) not in (None, "", []):
            field["description"] = (
                f"{field.get('description', '')} Default: `{orjson.dumps(default).decode()}`.".strip()
            )
