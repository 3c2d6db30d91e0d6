"""What a harvest needs of a provider."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple, Protocol, TypeVar

from pydantic import BaseModel, ValidationError

from peerlode_core.errors import UnavailableError

Reply = TypeVar("Reply", bound=BaseModel)


class Window(NamedTuple):
    since: int  # a year of publication, or 0
    last_run: date | None  # if only what is new is wanted


class Page(NamedTuple):
    works: dict[str, Any]  # by id
    total: int
    cursor: str | None  # of the next page


class Provider(Protocol):
    # The server keeps the cursor's place, so the cursor expires, and a reply that is lost takes its page with it.
    CURSOR_IS_FRAGILE: bool

    def identify(self, kind: str, query: str) -> tuple[str, str]:
        """The target that a query stands for, and its name. Raises if there is not just one."""

    def page(self, kind: str, targets: Sequence[str], window: Window, cursor: str) -> Page: ...


def understood(shape: type[Reply], reply: Any, provider: str) -> Reply:
    """A reply of another shape must never pass for an empty one."""
    try:
        return shape.model_validate(reply)
    except ValidationError as error:
        part = ".".join(map(str, error.errors()[0]["loc"])) or "body"
        raise UnavailableError(f"{provider} sent a reply whose {part} is not as documented.") from None
