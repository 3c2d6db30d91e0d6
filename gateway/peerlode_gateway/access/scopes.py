"""Callers, and what an operation asks of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any, Literal, TypeVar

from fastapi import Depends, HTTPException, Request

from peerlode_core.callers import ANONYMOUS

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])
LARGEST_BODY = 8_000_000
STREAMED = None  # for a body that is passed on as it arrives, to a service with a limit of its own


class Scope(StrEnum):
    READ = "read"
    CONTACT = "contact"
    WRITE = "write"
    ADMIN = "admin"


def implied_by(granted: Iterable[str]) -> frozenset[Scope]:
    """Every scope includes reading, and administration includes them all."""
    scopes = frozenset(map(Scope, granted))
    return frozenset(Scope) if Scope.ADMIN in scopes else scopes | {Scope.READ} if scopes else scopes


@dataclass(frozen=True)
class Caller:
    """`id` is the same on every request, and on every replica. The "owner" is whoever has the data folder."""

    kind: Literal["owner", "key", "oidc", "anonymous"]
    id: str
    name: str
    scopes: frozenset[Scope]

    def may(self, scope: Scope) -> bool:
        return scope in self.scopes

    def require(self, scope: Scope) -> None:
        if self.may(scope):
            return
        if self.kind == "anonymous":
            raise sign_in()
        challenge = f'Bearer error="insufficient_scope", scope="{scope}"'
        lacking = f"the token lacks peerlode:{scope}" if self.kind == "oidc" else f"the key {self.name!r} lacks it"
        raise HTTPException(403, f"This needs the scope {scope}, and {lacking}.", {"WWW-Authenticate": challenge})


NOBODY = Caller("anonymous", ANONYMOUS, ANONYMOUS, frozenset())


def sign_in() -> HTTPException:
    advice = "This needs a key or a token. Send the header `Authorization: Bearer KEY`, or set PEERLODE_KEY."
    return HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})


def refused(cause: str) -> HTTPException:
    return HTTPException(401, cause, {"WWW-Authenticate": 'Bearer error="invalid_token"'})


def overloaded(cause: str) -> HTTPException:
    return HTTPException(503, f"{cause} Try again in a few seconds.", {"Retry-After": "5"})


@dataclass(frozen=True)
class Need:
    scope: Scope | None
    anonymous: bool = True
    largest_body: int | None = LARGEST_BODY

    def check(self, caller: Caller) -> None:
        if self.scope:
            caller.require(self.scope)
        if not self.anonymous and caller.kind == "anonymous":
            raise sign_in()


def needs(
    scope: Scope | None, *, anonymous: bool = True, largest_body: int | None = LARGEST_BODY
) -> Callable[[Endpoint], Endpoint]:
    """Declares an operation's scope, or None if it is public. One that declares nothing is for admins.

    With `anonymous=False`, it is closed to anonymous readers even where they are let in. Jobs always are.
    """

    def declare(endpoint: Endpoint) -> Endpoint:
        endpoint.__dict__["need"] = Need(scope, anonymous, largest_body)
        return endpoint

    return declare


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


CurrentCaller = Annotated[Caller, Depends(_caller)]
