"""Every kind of job's progress as server-sent events, at the job's own address followed by `/events`."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Annotated, Any, NamedTuple

import orjson
from fastapi import FastAPI, Header, Request, Response
from fastapi.responses import StreamingResponse
from fastapi.routing import RouteContext
from fastapi.sse import KEEPALIVE_COMMENT, format_sse_event
from starlette.datastructures import Headers
from starlette.types import Message, Scope

from peerlode_core.jobs import OPEN
from peerlode_gateway import operations

SUFFIX = "/events"
SHORTEST_PAUSE, LONGEST_PAUSE = 0.1, 1.0
QUIET_SECONDS = 15  # proxies close a connection that says nothing for long
OUTAGE_SECONDS = 60  # a service that restarts is waited for
_HEADERS = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
_DESCRIPTION = """Server-sent events, whose `data` is what `{getter}` answers: `progress` at once and at each change,
and last `end`, when the job is done, has failed or was cancelled. If the job can no longer be read, the last is
`problem`."""


class _Look(NamedTuple):
    status: int
    headers: Headers
    body: bytes


def add_to(app: FastAPI) -> None:
    """Call it once every route that gets a job is included."""
    for getter in [route for route in operations.of(app) if operations.gets_job(route)]:
        app.add_api_route(
            f"{getter.path}{SUFFIX}",
            _watcher(getter),
            name=f"watch_{str(getter.name).removeprefix('get_')}",
            description=_DESCRIPTION.format(getter=getter.name).replace("\n", " "),
            tags=getter.tags,
            response_class=StreamingResponse,
            responses={
                200: {"content": {"text/event-stream": {"schema": _schema(getter.response_model.__name__)}}},
                204: {"description": "`Last-Event-ID` says that the last event was seen, so do not connect again."},
            },
        )


def _schema(shape: str) -> dict[str, Any]:
    """Of one event."""

    def event(names: list[str], data: str) -> dict[str, Any]:
        held = {"contentMediaType": "application/json", "contentSchema": {"$ref": f"#/components/schemas/{data}"}}
        fields = {"event": {"type": "string", "enum": names}, "data": {"type": "string", **held}}
        return {"type": "object", "required": list(fields), "properties": fields}

    return {"oneOf": [event(["progress", "end"], shape), event(["problem"], "Problem")]}


def _watcher(getter: RouteContext) -> Any:
    async def watch(
        request: Request,
        job: str,
        last_event_id: Annotated[str, Header(description="A browser sends it when it connects again.")] = "",
    ) -> Response:
        if (first := await _look(request.scope)).status != 200:
            return Response(first.body, first.status, first.headers)
        if last_event_id == "end":
            return Response(status_code=204)
        return StreamingResponse(_events(request.scope, first), 200, _HEADERS, "text/event-stream")

    watch.__dict__.update(getter.endpoint.__dict__)  # what it needs of its caller
    return watch


async def _events(scope: Scope, look: _Look) -> AsyncIterator[bytes]:
    told, pause = b"", SHORTEST_PAUSE
    spoke = answered = time.monotonic()
    while True:
        if look.status == 200:
            answered = time.monotonic()
            if orjson.loads(look.body)["job"]["state"] not in OPEN:
                yield format_sse_event(event="end", data_str=look.body.decode(), id="end")
                return
            if look.body != told:
                told, spoke = look.body, answered
                yield format_sse_event(event="progress", data_str=told.decode())
        elif look.status not in (503, 504) or time.monotonic() > answered + OUTAGE_SECONDS:
            yield format_sse_event(event="problem", data_str=look.body.decode())
            return
        if time.monotonic() > spoke + QUIET_SECONDS:
            spoke = time.monotonic()
            yield KEEPALIVE_COMMENT
        await asyncio.sleep(pause)
        look, pause = await _look(scope), min(pause * 1.1, LONGEST_PAUSE)


async def _look(scope: Scope) -> _Look:
    """Asks the job's own route, as the same caller, so that the stream shows exactly what that would."""
    answer: list[Message] = []

    async def receive() -> Message:
        return {"type": "http.request"}

    async def send(message: Message) -> None:
        answer.append(message)

    routed = "route", "endpoint", "path_params", "fastapi"
    own = {name: value for name, value in scope.items() if name not in routed}
    await scope["app"].router(own | {"method": "GET", "path": scope["path"].removesuffix(SUFFIX)}, receive, send)
    start, *pieces = answer
    return _Look(start["status"], Headers(raw=start["headers"]), b"".join(piece["body"] for piece in pieces))
