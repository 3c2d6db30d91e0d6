"""The API has no keys, so it answers only this machine's own programs, and never another site's page in a browser."""

import re

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from peerlode_gateway.problems import problem

LARGEST_BODY = 8_000_000
UPLOADS = "/v1/imports"  # streamed, under a limit of their own
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = _refusal(Headers(scope=scope), scope["path"]) if scope["type"] == "http" else None
        await (problem(*refusal) if refusal else self._app)(scope, receive, send)


def _refusal(headers: Headers, path: str) -> tuple[int, str] | None:
    host = headers.get("host", "")
    if not _LOOPBACK.fullmatch(host):
        return 403, "Address this server as localhost or 127.0.0.1."
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return 403, "Requests from other sites' pages are refused."
    if path == UPLOADS:
        return None
    if "transfer-encoding" in headers:
        return 411, "Send the body with a Content-Length."
    if int(headers.get("content-length", 0)) > LARGEST_BODY:
        return 413, f"The body is larger than {LARGEST_BODY:,} bytes."
    return None
