"""Whom a call is for, as the gateway wrote it in the baggage. A service's own work is for nobody, and may do all."""

from contextlib import AbstractContextManager

from peerlode_core import calls

ANONYMOUS = "anonymous"


def acting_for(caller: str, name: str, scopes: str) -> AbstractContextManager[None]:
    return calls.carrying(caller=caller, caller_name=name, scopes=scopes)


def as_service() -> AbstractContextManager[None]:
    """For a step that a service takes on its own authority. Its result is not for the caller as it stands."""
    return calls.carrying(scopes="admin")


def current() -> str:
    """The id that owns what this call starts."""
    return calls.baggage.get().get("caller", "")


def signature() -> str:
    """What is recorded of who did something."""
    caller, name = current(), calls.baggage.get().get("caller_name", "")
    return caller if name in ("", caller) else f"{name} ({caller})"


def may(scope: str) -> bool:
    return not current() or not {scope, "admin"}.isdisjoint(calls.baggage.get().get("scopes", "").split())


def may_see_job_of(owner: str) -> bool:
    return may("admin") or owner == current()
