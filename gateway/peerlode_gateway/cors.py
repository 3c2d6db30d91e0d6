"""Lets the pages of the sites in `cors_origins` call the API."""

import re

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response
from starlette.types import ASGIApp

from peerlode_core.errors import InvalidError
from peerlode_core.settings import Settings
from peerlode_gateway.problems import problem

_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?")
_DEFAULT_PORT = re.compile(r"(http://.*):80|(https://.*):443")
_READABLE = (
    "Content-Disposition",
    "ETag",
    "Idempotent-Replayed",
    "Location",
    "Retry-After",
    "WWW-Authenticate",
    "X-Request-ID",
)


def origins_of(settings: Settings) -> frozenset[str]:
    """Spelt as browsers send them. "*" stands for every site."""
    origins = set()
    for written in settings.cors_origins.replace(",", " ").split():
        origin = written.lower().removesuffix("/")
        if not _ORIGIN.fullmatch(origin):
            raise InvalidError(
                f"--cors-origins (PEERLODE_CORS_ORIGINS): {written!r} is not an origin, such as https://www.example.edu."
            )
        origins.add(found[1] or found[2] if (found := _DEFAULT_PORT.fullmatch(origin)) else origin)
    return frozenset(origins)


class Cors(CORSMiddleware):
    """A key travels in a header, so cookies are never allowed."""

    def __init__(self, app: ASGIApp, origins: frozenset[str]) -> None:
        super().__init__(app, origins, ["*"], ["*"], allow_private_network=True, expose_headers=_READABLE, max_age=7200)

    def preflight_response(self, request_headers: Headers) -> Response:
        if self.is_allowed_origin(request_headers["origin"]):
            return super().preflight_response(request_headers)
        return problem(403, "That site is not among this server's PEERLODE_CORS_ORIGINS.")
