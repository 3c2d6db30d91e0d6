"""OIDC bearer tokens, checked against the keys that the issuer publishes."""

import asyncio
import logging
import math
import time
from typing import Any

import httpx
import jwt

from peerlode_core.errors import InvalidError
from peerlode_core.web import LOOPBACK
from peerlode_gateway.access.scopes import Caller, Scope, implied_by, overloaded, refused

ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)] + ["EdDSA"]
REFETCH_SECONDS = 300
RETRY_SECONDS = 5  # between fetches, however many tokens name a key that is not known
OUTAGE_SECONDS = 24 * 3600  # for which the known keys serve while the issuer is down
LEEWAY_SECONDS = 30
REMEMBER_SECONDS, MOST_REMEMBERED = 60, 10_000
FETCH_SECONDS = 5
_GRANTS = {f"peerlode{mark}{scope}": scope for scope in Scope for mark in ":."}
_log = logging.getLogger(__name__)


class Issuer:
    def __init__(self, url: str, audience: str) -> None:
        if not _is_private_channel(url):
            raise InvalidError("PEERLODE_OIDC_ISSUER must be an https URL.")
        self._url, self._audience = url, audience
        self._keys: list[jwt.PyJWK] = []
        self._fetched_at = self._tried_at = -math.inf
        self._fetching = asyncio.Lock()
        self._verified: dict[bytes, tuple[float, Caller]] = {}

    async def bearer(self, token: str, digest: bytes) -> Caller:
        if (known := self._verified.get(digest)) and time.time() < known[0]:
            return known[1]
        try:
            key = await self._key(jwt.get_unverified_header(token).get("kid"))
            checks = {"audience": self._audience, "issuer": self._url, "leeway": LEEWAY_SECONDS}
            claims = jwt.decode(token, key, ALGORITHMS, {"require": ["exp", "sub"]}, **checks)  # type: ignore[arg-type]
        except jwt.PyJWTError as error:
            raise refused(f"The token is not valid: {str(error)[:200].rstrip('.')}.") from None
        if len(self._verified) >= MOST_REMEMBERED:
            self._verified.clear()
        caller = _caller(claims)
        self._verified[digest] = min(int(claims["exp"]), time.time() + REMEMBER_SECONDS), caller
        return caller

    async def _key(self, name: str | None) -> jwt.PyJWK:
        is_due = time.monotonic() - self._fetched_at > REFETCH_SECONDS and not self._fetching.locked()
        if is_due or not self._named(name):
            async with self._fetching:
                if time.monotonic() - self._tried_at > RETRY_SECONDS:
                    await self._refetch()
        if key := self._named(name):
            return key
        if self._tried_at > self._fetched_at:
            raise overloaded("The token cannot be checked, because its issuer's keys cannot be fetched.")
        raise refused("The token is not signed with one of the issuer's keys.")

    def _named(self, name: str | None) -> jwt.PyJWK | None:
        if time.monotonic() - self._fetched_at > OUTAGE_SECONDS:
            return None
        return next((key for key in self._keys if key.key_id == name or (not name and len(self._keys) == 1)), None)

    async def _refetch(self) -> None:
        try:
            async with asyncio.timeout(FETCH_SECONDS):
                self._keys = await self._published()
            self._fetched_at = self._tried_at = time.monotonic()
        except (httpx.HTTPError, jwt.PyJWTError, TimeoutError, ValueError, LookupError, TypeError) as error:
            self._tried_at = time.monotonic()
            _log.warning("The keys of %s cannot be fetched: %r", self._url, error)

    async def _published(self) -> list[jwt.PyJWK]:
        async with httpx.AsyncClient(trust_env=self._url.lower().startswith("https:")) as client:
            discovery = f"{self._url.rstrip('/')}/.well-known/openid-configuration"
            found = (await client.get(discovery)).raise_for_status().json()
            if found["issuer"] != self._url:
                raise ValueError(f"It calls itself {found['issuer']}, so set PEERLODE_OIDC_ISSUER to that.")
            if not _is_private_channel(found["jwks_uri"]):
                raise ValueError("Its jwks_uri is not an https URL.")
            published = jwt.PyJWKSet((await client.get(found["jwks_uri"])).raise_for_status().json()["keys"])
        return [key for key in published.keys if key.algorithm_name in ALGORITHMS and key.public_key_use != "enc"]


def _is_private_channel(url: str) -> bool:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        return False
    return bool(parsed.host) and (parsed.scheme == "https" or (parsed.scheme == "http" and parsed.host in LOOPBACK))


def _caller(claims: dict[str, Any]) -> Caller:
    """Issuers put what they grant in one of three claims, as a list or as words."""
    words: list[Any] = []
    for granted in map(claims.get, ("scope", "scp", "roles")):
        words += granted.split() if isinstance(granted, str) else granted if isinstance(granted, list) else []
    scopes = implied_by(scope for word, scope in _GRANTS.items() if word in words)
    name = str(claims.get("preferred_username") or claims.get("name") or claims["sub"])
    return Caller("oidc", f"oidc:{claims['sub']}", "".join(filter(str.isprintable, name[:200])), scopes)
