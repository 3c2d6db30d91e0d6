"""Building every route takes far longer than answering a search, and a command asks for only two or three."""

from collections import deque
from collections.abc import Callable
from typing import Any

from fastapi import FastAPI


class Api(FastAPI):
    """Routes are added in the router's own order, so a request's first match is the same however many there are.

    `later` has the steps that add them. The guard takes steps until a route fits the request, or none is left.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.later = deque[Callable[[], None]]()

    def grow(self) -> bool:
        """False if every route was there already."""
        if not self.later:
            return False
        self.later[0]()
        self.later.popleft()
        return True

    def complete(self) -> None:
        while self.grow():
            pass

    def openapi(self) -> dict[str, Any]:
        from peerlode_gateway.openapi import document

        self.complete()
        self.openapi_schema = self.openapi_schema or document.of(self)
        return self.openapi_schema
