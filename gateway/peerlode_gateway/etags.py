"""Lets a client that already has an answer skip its download."""

import xxhash
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class ETags:
    """A tag is the hash of the answer itself, so it is right on every replica, and for every caller's view.

    Streams, files that have a tag already, and answers that must not be stored get none.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] not in ("GET", "HEAD"):
            await self._app(scope, receive, send)
            return
        held: Message | None = None

        async def tagging(message: Message) -> None:
            nonlocal held
            if message["type"] == "http.response.start" and _may_be_tagged(message):
                held = message
                return
            if held:
                start, held = held, None
                if message["type"] == "http.response.body" and not message.get("more_body"):
                    _tag(start, message, Headers(scope=scope))
                await send(start)
            await send(message)

        await self._app(scope, receive, tagging)


def _may_be_tagged(start: Message) -> bool:
    headers = Headers(raw=start["headers"])
    is_whole = start["status"] == 200 and "content-length" in headers
    return is_whole and "etag" not in headers and "no-store" not in headers.get("cache-control", "")


def _tag(start: Message, body: Message, asked: Headers) -> None:
    headers, tag = MutableHeaders(scope=start), f'"{xxhash.xxh3_128_hexdigest(body.get("body", b""))}"'
    headers["ETag"] = f"W/{tag}"  # weak, because the compressed answer has it too
    headers.setdefault("Cache-Control", "private, no-cache")
    headers.add_vary_header("Authorization")
    known = {one.strip().removeprefix("W/") for line in asked.getlist("if-none-match") for one in line.split(",")}
    if known & {tag, "*"}:
        start["status"], body["body"] = 304, b""
        del headers["content-length"], headers["content-type"]
