"""Lets a request in, or raises its refusal: the one place where keys, scopes and limits are enforced."""

import ipaddress
from collections.abc import Mapping

from anyio.to_thread import current_default_thread_limiter
from fastapi import HTTPException
from starlette import types as asgi

from peerlode_core import callers
from peerlode_gateway.access.bodies import LARGEST_ANONYMOUS, Bodies
from peerlode_gateway.access.identities import Identities
from peerlode_gateway.access.limits import Crowd, Lane, Rate
from peerlode_gateway.access.operations import PAGE, Operations
from peerlode_gateway.access.scopes import NOBODY, Caller, Need, Scope
from peerlode_gateway.routing import Api

ANONYMOUS_SHARE = 1 / 20  # of the rate limit, for each address
THREADS = 96  # more than the lanes are wide, so that probes and streams always find one
ALIVE, READY = "/healthz", "/readyz"
Headers = Mapping[bytes, bytes]


def protect(app: Api) -> None:
    """Middleware that is added before this sees only requests that are let in, and knows their caller."""
    app.state.identities = Identities(app.state.settings, app.state.database)
    app.add_middleware(Guard, app.state.identities, Operations(app), app.state.settings.rate_limit)


class Guard:
    def __init__(self, app: asgi.ASGIApp, identities: Identities, operations: Operations, rate: int) -> None:
        self._app, self._identities, self._operations = app, identities, operations
        self._rate = Rate(rate, 2 * rate, "requests")
        self._anonymous_rate = Rate(max(rate * ANONYMOUS_SHARE, 1), rate / 2, "requests without a key")
        self._failures = Rate(1, 30, "failed sign-ins")
        self._crowd, self._bodies = Crowd(), Bodies()
        # Corrections wait behind an import, and uploads are long. Neither may hold up searches, or a revocation.
        self._reading, self._probing = Lane(32), Lane(4)
        self._changing = {Scope.WRITE: Lane(16), Scope.ADMIN: Lane(8)}
        self._has_threads = False

    async def __call__(self, scope: asgi.Scope, receive: asgi.Receive, send: asgi.Send) -> None:
        if not self._has_threads:  # the limiter belongs to the running event loop
            current_default_thread_limiter().total_tokens, self._has_threads = THREADS, True
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["path"] in (ALIVE, READY) and scope["method"] in ("GET", "HEAD"):
            await self._serve(NOBODY, self._probing if scope["path"] == READY else None, scope, receive, send)
        else:
            await self._admit(scope, receive, send)

    async def _admit(self, scope: asgi.Scope, receive: asgi.Receive, send: asgi.Send) -> None:
        need, scope["route"] = self._operations.find(scope["method"], scope["path"])
        headers = dict(scope["headers"])
        try:
            caller = await self._identities.of(headers)
        except HTTPException as refusal:
            if refusal.status_code == 401:  # whoever has a good key is never locked out by a neighbour's bad one
                self._failures.spend(_address(scope))
            raise
        is_anonymous = caller.kind == "anonymous"
        who = _address(scope) if is_anonymous else caller.id
        if need is not PAGE:
            (self._anonymous_rate if is_anonymous else self._rate).spend(who)
        need.check(caller)
        if scope["path"].endswith("/events"):
            send = self._while_valid(headers, send)
        largest = min(need.largest_body or LARGEST_ANONYMOUS, LARGEST_ANONYMOUS) if is_anonymous else need.largest_body
        self._crowd.enter(who, is_anonymous)
        try:
            async with self._bodies.received(headers, receive, largest) as body:
                await self._serve(caller, self._lane(need, scope["method"]), scope, body, send)
        finally:
            self._crowd.leave(who)

    def _lane(self, need: Need, method: str) -> Lane | None:
        if not need.scope:
            return None
        return self._reading if method in ("GET", "HEAD") else self._changing.get(need.scope, self._reading)

    async def _serve(
        self, caller: Caller, lane: Lane | None, scope: asgi.Scope, receive: asgi.Receive, send: asgi.Send
    ) -> None:
        """A request leaves its lane when the answer starts, so a slow reader or a long stream holds no place."""

        async def answer(message: asgi.Message) -> None:
            nonlocal lane
            if lane:
                lane.leave()
                lane = None
            await send(message)

        scope.setdefault("state", {})["caller"] = caller
        if lane:
            await lane.enter()
        try:
            with callers.acting_for(caller.id, caller.name, " ".join(caller.scopes)):
                await self._app(scope, receive, answer)
        finally:
            if lane:
                lane.leave()

    def _while_valid(self, headers: Headers, send: asgi.Send) -> asgi.Send:
        """An event stream ends when its key is revoked, or its token expires."""
        has_ended = False

        async def checked(message: asgi.Message) -> None:
            nonlocal has_ended
            if has_ended:
                return
            if message.get("more_body"):
                try:
                    await self._identities.of(headers)
                except HTTPException:
                    has_ended, message = True, {"type": "http.response.body"}
            await send(message)

        return checked


def _address(scope: asgi.Scope) -> str:
    """One subscriber has a whole /64."""
    host: str = (scope.get("client") or ("",))[0]
    try:
        address = ipaddress.IPv6Address(host) if ":" in host else None
    except ValueError:  # a trusted proxy's word for its client
        return host
    return str(address.ipv4_mapped or address.packed[:8].hex()) if address else host
