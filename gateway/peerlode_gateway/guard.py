"""The API has no keys, so it answers only this machine's own programs, and never another site's page in a browser."""

import re

from fastapi import FastAPI
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from peerlode_gateway.access.scopes import Caller, implied_by
from peerlode_gateway.problems import problem

LARGEST_BODY = 8_000_000
LARGEST_CALL = 48_000_000  # a call for reviewers, with its sheets
UPLOADS = "/v1/imports", "/v1/wiki/loads"  # streamed, under a limit of their own
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
_OWNER = Caller("owner", "owner", "owner", implied_by(["admin"]))


def protect(app: FastAPI) -> None:
    """Middleware that is added before this sees only requests that are let in, and knows their caller."""
    app.add_middleware(Guard)


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope.setdefault("state", {})["caller"] = _OWNER
        refusal = _refusal(Headers(scope=scope), scope["path"]) if scope["type"] == "http" else None
        await (problem(*refusal) if refusal else self._app)(scope, receive, send)


def _refusal(headers: Headers, path: str) -> tuple[int, str] | None:
    host = headers.get("host", "")
    if not _LOOPBACK.fullmatch(host):
        return 403, "Address this server as localhost or 127.0.0.1."
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return 403, "Requests from other sites' pages are refused."
    if path in UPLOADS:
        return None
    if "transfer-encoding" in headers:
        return 411, "Send the body with a Content-Length."
    largest = LARGEST_CALL if path.startswith("/v1/reviews") else LARGEST_BODY
    if int(headers.get("content-length", 0)) > largest:
        return 413, f"The body is larger than {largest:,} bytes."
    return None
