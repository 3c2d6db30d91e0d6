"""Describes what the middleware does for an operation: its problems, its headers, and the answers that it adds."""

from http import HTTPStatus
from typing import Any

import orjson
from fastapi.routing import RouteContext

from peerlode_gateway import operations, problems
from peerlode_gateway.idempotency.middleware import KEY

Json = dict[str, Any]
_CAUSES = {
    400: "The request is not valid. `errors` names the values that do not fit the schema.",
    401: "A key or a token is needed, or the one sent is not good.",
    403: "The caller lacks a scope, or the request came from a site or to a host that is not allowed.",
    404: "Something that the request names is not there, or not for this caller to see.",
    408: "The body arrived too slowly.",
    409: "The request does not fit the present state, or its `Idempotency-Key` is busy.",
    411: "The body needs a `Content-Length`.",
    413: "The request is past a limit of size.",
    415: "The body is not of the type that this operation reads.",
    422: "The `Idempotency-Key` was used for a different request.",
    429: "Too many requests. Wait for `Retry-After` seconds.",
    500: "peerlode failed. Its log has the cause, under the `request_id`.",
    503: "A service is down or overloaded. Wait for `Retry-After` seconds.",
    504: "A service did not answer in time.",
}
_OF_BODIES, _OF_WRITES, _OF_PROBES = {408, 411, 415}, {422}, {500, 503}
_HEADERS = {
    "X-Request-ID": "The request's own if it sent a sane one, else a new id. Logs and problems carry it.",
    "ETag": "Send it as `If-None-Match` to get 304 while the answer is unchanged.",
    "Location": "Where to ask next.",
    "Retry-After": "Seconds to wait.",
    "Idempotent-Replayed": "`true` if this is the answer to an earlier request with the same `Idempotency-Key`.",
}
_PARAMETERS = {
    "If-None-Match": {"description": "The `ETag` of an earlier answer.", "schema": {"type": "string"}},
    "Idempotency-Key": {
        "description": "A new UUID for each write. Sent again within a day, it gets the first answer again.",
        "schema": {"type": "string", "pattern": f"^{KEY.pattern}$"},
    },
}


def define(components: Json) -> None:
    schemas = components["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    problem = problems.Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas |= problem.pop("$defs") | {"Problem": problem}
    components["headers"] = {
        name: {"description": text, "schema": {"type": "string"}, "required": name in ("X-Request-ID", "Location")}
        for name, text in _HEADERS.items()
    }
    components["parameters"] = {name: {"name": name, "in": "header"} | rest for name, rest in _PARAMETERS.items()}
    components["responses"] = {f"Problem{status}": _problem(status) for status in _CAUSES}


def apply(operation: Json, route: RouteContext) -> None:
    responses, parameters = operation["responses"], operation.setdefault("parameters", [])
    responses.pop("422", None)  # FastAPI's own, where peerlode answers 400
    is_write = operations.is_write(route)
    if route.methods == {"GET"} and route.response_model:
        parameters.append(_refer("parameters", "If-None-Match"))
        responses["200"].setdefault("headers", {}).update(_headers("ETag"))
        responses["304"] = {"description": "Unchanged since the `ETag` in `If-None-Match`."}
    if is_write:
        parameters.append(_refer("parameters", "Idempotency-Key"))
    for status, response in responses.items():
        if response["description"] == "Successful Response":
            response["description"] = f"{HTTPStatus(int(status)).phrase}."
        is_located = status == "301" or (status == "202" and operations.holds_job(route))
        names = ["X-Request-ID"] + ["Location"] * is_located + ["Idempotent-Replayed"] * is_write
        response.setdefault("headers", {}).update(_headers(*names))
    lacking = (set() if "requestBody" in operation else _OF_BODIES) | (set() if is_write else _OF_WRITES)
    for status in sorted(_OF_PROBES if operations.is_public(route) else _CAUSES.keys() - lacking):
        responses.setdefault(str(status), _refer("responses", f"Problem{status}"))


def _problem(status: int) -> Json:
    detail = _CAUSES[status].partition(". ")[0].replace("`", "").removesuffix(".") + "."
    example = orjson.loads(problems.problem(status, detail).body) | {"request_id": "5d1c0e7a9b3f42e6a8c4d210"}
    return {
        "description": _CAUSES[status],
        "headers": _headers("X-Request-ID", *["Retry-After"] * (status in (409, 429, 503))),
        "content": {problems.MEDIA_TYPE: {"schema": _refer("schemas", "Problem"), "example": example}},
    }


def _headers(*names: str) -> Json:
    return {name: _refer("headers", name) for name in names}


def _refer(kind: str, name: str) -> Json:
    return {"$ref": f"#/components/{kind}/{name}"}
