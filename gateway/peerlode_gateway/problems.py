"""Errors as RFC 9457 problems."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

import grpc
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from fastapi.routing import iter_route_contexts
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from peerlode_core import rpc
from peerlode_core.errors import PeerlodeError
from peerlode_gateway import request_ids

MEDIA_TYPE = "application/problem+json"
MOST_FAULTS = 10
_STATUSES = {
    grpc.StatusCode.INVALID_ARGUMENT: 400,
    grpc.StatusCode.PERMISSION_DENIED: 403,
    grpc.StatusCode.NOT_FOUND: 404,
    grpc.StatusCode.FAILED_PRECONDITION: 409,
    grpc.StatusCode.RESOURCE_EXHAUSTED: 413,
    grpc.StatusCode.CANCELLED: 503,
    grpc.StatusCode.UNAVAILABLE: 503,
    grpc.StatusCode.DEADLINE_EXCEEDED: 504,
}
_log = logging.getLogger(__name__)


class InputFault(BaseModel):
    """One wrong value, so that a form can mark its field."""

    location: str = Field(description="Where the value was: `body`, `query`, `path` or `header`.")
    pointer: str = Field(description="Which value there, as a JSON pointer.")
    detail: str


class Problem(BaseModel):
    """An error, as RFC 9457 describes them."""

    type: str
    title: str = Field(description="The status in words.")
    status: int
    detail: str = Field(description="The cause, in a sentence that can be shown to the user.")
    request_id: str | None = Field(description="Finds this request in the logs.")
    errors: list[InputFault] = Field(description="The first values that do not fit the request's schema, if any.")


def problem(
    status: int, detail: str, headers: Mapping[str, str] | None = None, errors: Sequence[InputFault] = ()
) -> Response:
    body = Problem(
        type="about:blank",
        title=HTTPStatus(status).phrase,
        status=status,
        detail=_printable(detail),
        request_id=request_ids.current(),
        errors=list(errors),
    )
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)


def cause_of(error: BaseException) -> str:
    """gRPC's own words for an outage, unlike a service's, are no sentence, and hold the cluster's addresses."""
    cause = rpc.cause_of(error) or ""
    if isinstance(error, grpc.Call) and rpc.is_outage(error) and not cause.endswith((".", "?")):
        is_late = error.code() == grpc.StatusCode.DEADLINE_EXCEEDED
        return f"A service {'did not answer in time' if is_late else 'cannot be reached'}. Try again shortly."
    return cause


def answer_with_problems(app: FastAPI) -> None:
    @app.exception_handler(grpc.RpcError)
    @app.exception_handler(PeerlodeError)
    async def from_service(request: Request, error: Exception) -> Response:
        return _explained(request.scope, error)

    @app.exception_handler(RequestValidationError)
    async def from_validation(_: Request, error: RequestValidationError) -> Response:
        faults = [_fault(found) for found in error.errors()[:MOST_FAULTS]]
        named = (f"{fault.pointer[1:].replace('/', '.') or 'body'}: {fault.detail}" for fault in faults)
        return problem(400, "; ".join(named), errors=faults)

    @app.exception_handler(HTTPException)
    async def from_http(request: Request, error: HTTPException) -> Response:
        if error.status_code == 405 and (methods := ", ".join(_methods(request))):
            return problem(405, f"This path takes {methods}.", {"Allow": methods})
        if error.status_code == 404 and error.detail == HTTPStatus.NOT_FOUND.phrase:
            return problem(404, "There is nothing at this path. /docs lists the API's routes.")
        return problem(error.status_code, error.detail, error.headers)


class Faults:
    """Answers whatever the middleware and routes inside it raise, where the answer still gets its headers."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        has_begun = False

        async def noting(message: Message) -> None:
            nonlocal has_begun
            has_begun = True
            await send(message)

        try:
            await self._app(scope, receive, noting)
        except Exception as error:
            answer = _explained(scope, error)
            if not has_begun:  # else the server breaks the connection, so that half a file is not taken for a whole
                await answer(scope, receive, send)


def _explained(scope: Scope, error: Exception) -> Response:
    operation = getattr(scope.get("route"), "name", "no operation")  # not the path, which may hold a secret id
    if isinstance(error, ClientDisconnect):
        return problem(400, "The request broke off.")
    if isinstance(error, HTTPException):
        return problem(error.status_code, error.detail, error.headers)
    if not isinstance(error, PeerlodeError | grpc.Call):
        _log.error("Request %s (%s) failed.", request_ids.current(), operation, exc_info=error)
        return problem(500, "peerlode failed; its log has the cause.")
    code = error.code() if isinstance(error, grpc.Call) else rpc.STATUSES.get(type(error), grpc.StatusCode.INTERNAL)
    if (status := _STATUSES.get(code, 500)) >= 500:
        level = logging.ERROR if status == 500 else logging.INFO
        _log.log(
            level, "Request %s (%s) answered %d: %s", request_ids.current(), operation, status, rpc.cause_of(error)
        )
    return problem(status, cause_of(error), {"Retry-After": "5"} if status == 503 else None)


def _fault(found: Mapping[str, Any]) -> InputFault:
    location, *steps = found["loc"]
    if found["type"] == "json_invalid":
        return InputFault(location=location, pointer="", detail=f"Not JSON: {found['ctx']['error']}, at {steps[0]}")
    if isinstance(found.get("input"), bytes):
        return InputFault(location=location, pointer="", detail="Send it with Content-Type: application/json")
    pointer = "".join("/" + str(step)[:100].replace("~", "~0").replace("/", "~1") for step in steps)
    return InputFault(location=location, pointer=_printable(pointer), detail=_printable(found["msg"][:500]))


def _methods(request: Request) -> list[str]:
    """Of every route with the path that fits best. The router names only the first route's."""
    routes = iter_route_contexts(request.app.routes)
    fitting = [route for route in routes if route.methods and route.path_regex.match(request.scope["path"])]
    best = min((str(route.path) for route in fitting), key=lambda path: "{" in path, default="")
    return sorted({method for route in fitting if route.path == best for method in route.methods or ()})


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()
