"""Claims a write's key, and keeps its answer or gives it again."""

import asyncio
import hashlib
import re
import secrets
import time
from contextlib import suppress

from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute, RouteContext
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from peerlode_core.database import Database
from peerlode_core.errors import TooLargeError, UnavailableError
from peerlode_gateway.idempotency import store
from peerlode_gateway.idempotency.sealing import Fingerprint, Kept
from peerlode_gateway.operations import is_write
from peerlode_gateway.problems import MEDIA_TYPE, problem

KEY = re.compile(r"[!-~]{1,255}")
LARGEST_ANSWER = 4_000_000
SWEEP_SECONDS = 600
_UNCERTAIN = 500, 504  # the write may have been done. After any other error it was not, and the key is free again


class Idempotency:
    def __init__(self, app: ASGIApp, database: Database, largest_body: int) -> None:
        self._app, self._database, self._largest_body = app, database, largest_body
        self._swept = time.monotonic()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        key = None if scope["method"] == "GET" else Headers(scope=scope).get("idempotency-key")
        if key is None or not _is_write(scope) or _is_anonymous(scope):
            await self._app(scope, receive, send)
        elif not KEY.fullmatch(key):
            advice = "An Idempotency-Key is 1 to 255 visible ASCII characters. A new UUID for each write will do."
            await problem(400, advice)(scope, receive, send)
        else:
            await self._once(scope, receive, send, key.strip('"'))
        if time.monotonic() > self._swept + SWEEP_SECONDS:
            self._swept = time.monotonic()
            with suppress(UnavailableError):
                await run_in_threadpool(store.sweep, self._database)

    async def _once(self, scope: Scope, receive: Receive, send: Send, key: str) -> None:
        caller = scope["state"]["caller"].id
        body = _Body(scope, receive, caller, key, self._largest_body)
        key_id = hashlib.sha256(f"{caller} {key}".encode()).digest()
        attempt = store.Attempt(self._database, key_id, secrets.token_hex(8))
        if earlier := await run_in_threadpool(attempt.claim):
            return await (await _again(body, earlier.answer))(scope, receive, send)
        recording, renewing = _Recording(attempt, body, send), asyncio.create_task(_renew(attempt))
        try:
            await self._app(scope, body.receive, recording.send)
        except Exception:
            await recording.settle(_kept(problem(500, "peerlode failed, and this may or may not have been done.")))
            raise
        finally:
            renewing.cancel()


class _Body:
    """Passes a request's body on, and fingerprints it on the way."""

    def __init__(self, scope: Scope, receive: Receive, caller: str, key: str, largest: int) -> None:
        headers = Headers(scope=scope)
        form = re.search(r'^multipart/.*boundary="?([^";]+)', headers.get("content-type", ""), re.I)
        head = caller, key, scope["method"], scope["raw_path"].hex(), scope["query_string"].hex()
        self.fingerprint = Fingerprint(*head, boundary=form[1].encode("latin-1") if form else b"")
        self._receive, self._room = receive, largest
        self.is_read = headers.get("content-length", "0") == "0" and "transfer-encoding" not in headers

    async def receive(self) -> Message:
        message = await self._receive()
        if message["type"] == "http.request":
            self.fingerprint.add(message.get("body", b""))
            self.is_read = not message.get("more_body")
        return message

    async def drain(self) -> None:
        while not self.is_read:
            if (message := await self.receive())["type"] != "http.request":
                raise ClientDisconnect
            self._room -= len(message.get("body", b""))
            if self._room < 0:
                raise TooLargeError("The body is larger than any that this server takes (PEERLODE_MAX_UPLOAD_MB).")


class _Recording:
    """Stores the answer before it is sent, so that a client who has seen it can never find the key still busy."""

    def __init__(self, attempt: store.Attempt, body: _Body, send: Send) -> None:
        self._attempt, self._body, self._send = attempt, body, send
        self._start: Message | None = None
        self._is_settled = False

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self._start = message
            return
        if start := self._start:
            self._start = None
            await self.settle(_worth_keeping(start, message))
            await self._send(start)
        await self._send(message)

    async def settle(self, answer: Kept) -> None:
        if self._is_settled:
            return
        self._is_settled = True
        is_done = answer.status < 300 or answer is _WITHHELD
        if is_done:
            with suppress(ClientDisconnect):
                await self._body.drain()
        with suppress(UnavailableError):  # the caller still gets the answer, and the claim lapses
            if is_done or (answer.status in _UNCERTAIN and self._body.is_read):
                await run_in_threadpool(self._attempt.finish, self._body.fingerprint.seal(answer))
            else:
                await run_in_threadpool(self._attempt.release)


_WITHHELD = Kept(409, {}, b"This was done already. Its answer was secret or very large, and has not been kept.")


def _worth_keeping(start: Message, first: Message) -> Kept:
    """Of answers marked `no-store`, only a job's is kept: it is no more than the job's id and state."""
    status, headers, body = start["status"], Headers(raw=start["headers"]), first.get("body", b"")
    is_secret = "no-store" in headers.get("cache-control", "") and status != 202
    if status < 300 and (is_secret or first.get("more_body") or len(body) > LARGEST_ANSWER):
        return _WITHHELD
    return Kept(status, dict(headers), body)


def _kept(response: Response) -> Kept:
    return Kept(response.status_code, {"content-type": MEDIA_TYPE}, bytes(response.body))


async def _again(body: _Body, sealed: bytes | None) -> Response:
    if sealed is None:
        return problem(409, "A request with this Idempotency-Key is still running.", {"Retry-After": "1"})
    await body.drain()
    if not (answer := body.fingerprint.open(sealed)):
        return problem(422, "This Idempotency-Key was used for a different request. Make a new key for each write.")
    replayed = {"Idempotent-Replayed": "true"}
    if answer == _WITHHELD:
        return problem(answer.status, answer.body.decode(), replayed)
    return Response(answer.body, answer.status, answer.headers | replayed)


async def _renew(attempt: store.Attempt) -> None:
    while True:
        await asyncio.sleep(store.CLAIM_SECONDS / 4)
        with suppress(UnavailableError):
            await run_in_threadpool(attempt.renew)


def _is_anonymous(scope: Scope) -> bool:
    return bool(scope["state"]["caller"].kind == "anonymous")


def _is_write(scope: Scope) -> bool:
    """The guard has found the route."""
    return isinstance(route := scope.get("route"), APIRoute) and is_write(RouteContext(route))
