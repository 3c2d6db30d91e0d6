"""Gives each request an id, which its answer, its problem and the log lines of every service carry."""

import re
import secrets

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from peerlode_core import calls

SANE = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:=+/-]{0,127}")


def current() -> str | None:
    return calls.baggage.get().get("request_id")


class RequestIds:
    """The caller's own `X-Request-ID` is kept if it is safe to print."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        offered = Headers(scope=scope).get("x-request-id", "")
        request_id = offered if SANE.fullmatch(offered) else secrets.token_hex(12)

        async def labelled(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", request_id.encode())]
            await send(message)

        with calls.carrying(request_id=request_id):
            await self._app(scope, receive, labelled)
