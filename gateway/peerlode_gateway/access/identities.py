"""Who a request is from."""

import ipaddress
import re
import secrets
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from fastapi import HTTPException

from peerlode_core.database import Database
from peerlode_core.errors import InvalidError
from peerlode_core.settings import Settings
from peerlode_gateway.access import keys
from peerlode_gateway.access.keyring import Keyring
from peerlode_gateway.access.scopes import NOBODY, Caller, Scope, refused
from peerlode_gateway.cors import origins_of

if TYPE_CHECKING:
    from peerlode_gateway.access.tokens import Issuer

OWNER = Caller("owner", "owner", "owner", frozenset(Scope))
_LOOPBACK = re.compile(rb"(localhost|127(\.[0-9]{1,3}){3}|\[::1\])(:[0-9]+)?", re.IGNORECASE)
_FORWARDING = frozenset((b"forwarded", b"via", b"x-forwarded-for", b"x-forwarded-host", b"x-real-ip"))


class Identities:
    """A server is open, to this machine's own programs, only until it has a key or a setting that expects others."""

    def __init__(self, settings: Settings, database: Database) -> None:
        first = settings.first_key and keys.digest_of(keys.checked_first(settings.first_key.get_secret_value()))
        self._keyring, self._issuer = Keyring(database, first or None), _issuer(settings)
        self._expects_others = bool(self._issuer or settings.anonymous_reading or settings.trusted_proxies)
        self._anonymous = replace(NOBODY, scopes=frozenset([Scope.READ])) if settings.anonymous_reading else NOBODY
        self._sites = {origin.encode() for origin in origins_of(settings) - {"*"}}  # an open server gives a site all
        self.owners_token = f"plo_{secrets.token_hex(24)}"
        self._owners_digest = keys.digest_of(self.owners_token)

    def start(self, host: str) -> None:
        """`host` is the address that the server listens on."""
        self._keyring.start()
        if not ipaddress.ip_address(host).is_loopback:
            if not self._keyring.holders and not self._issuer:
                raise InvalidError(
                    f"Without a key, peerlode listens only on loopback, and not on {host}. Make one with "
                    "`peerlode keys create NAME`, or set PEERLODE_OIDC_ISSUER or a new PEERLODE_FIRST_KEY."
                )
            self._expects_others = True

    async def of(self, headers: Mapping[bytes, bytes]) -> Caller:
        if credentials := headers.get(b"authorization"):
            return await self._bearer(credentials.decode("latin-1"))
        if not (self._expects_others or self._keyring.has_had_keys):
            await self._keyring.refresh()
            if not self._keyring.has_had_keys:
                self._check_is_local(headers)
                return OWNER
        return self._anonymous

    async def _bearer(self, credentials: str) -> Caller:
        scheme, _, token = credentials.partition(" ")
        if scheme.lower() != "bearer":
            raise refused("Send a key or a token as `Authorization: Bearer KEY`.")
        if (digest := keys.digest_of(token := token.strip())) == self._owners_digest:
            return OWNER
        await self._keyring.refresh()
        if holder := self._keyring.holders.get(digest):
            return holder
        if not self._issuer or token.count(".") != 2:
            raise refused("The key is wrong, or has been revoked.")
        bearer = await self._issuer.bearer(token, digest)
        return bearer if bearer.scopes else replace(bearer, scopes=self._anonymous.scopes)

    def _check_is_local(self, headers: Mapping[bytes, bytes]) -> None:
        host = headers.get(b"host", b"")
        if not _LOOPBACK.fullmatch(host):
            raise HTTPException(403, "This server has no keys, so address it as localhost or 127.0.0.1.")
        if not _FORWARDING.isdisjoint(headers):
            raise HTTPException(403, "This server has no keys, so it answers no proxy. See `peerlode keys --help`.")
        if (origin := headers.get(b"origin")) not in (None, b"http://" + host) and origin not in self._sites:
            raise HTTPException(
                403, "This server has no keys, so it answers only sites named in PEERLODE_CORS_ORIGINS."
            )


def _issuer(settings: Settings) -> "Issuer | None":
    if not (settings.oidc_issuer or settings.oidc_audience):
        return None
    if not (settings.oidc_issuer and settings.oidc_audience):
        raise InvalidError("PEERLODE_OIDC_ISSUER and PEERLODE_OIDC_AUDIENCE are set together.")
    from peerlode_gateway.access.tokens import Issuer

    return Issuer(settings.oidc_issuer, settings.oidc_audience)
