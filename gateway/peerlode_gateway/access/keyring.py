"""A replica's copy of the keys, so that checking one is a hash and a look-up."""

import asyncio
import math
import time

import sqlalchemy as sa

from peerlode_core.database import Database
from peerlode_core.errors import UnavailableError
from peerlode_gateway.access import keys
from peerlode_gateway.access.scopes import Caller, Scope, implied_by, overloaded

READ_SECONDS = 5


class Keyring:
    def __init__(self, database: Database, first: bytes | None) -> None:
        """`first` is the digest of the key in the settings."""
        self._database, self._first = database, first
        self.holders: dict[bytes, Caller] = {}
        self.has_had_keys = bool(first)
        self._read_at, self._reading = -math.inf, asyncio.Lock()

    def start(self) -> None:
        if self._first:
            keys.record_first(self._database, self._first)
        self._read()

    async def refresh(self) -> None:
        """While the keys cannot be read, nobody can be sure that one is not revoked."""
        if self._read_at > (oldest := time.monotonic() - keys.FRESH_SECONDS):
            return
        try:
            async with asyncio.timeout(READ_SECONDS), self._reading:
                if self._read_at <= oldest:
                    await asyncio.to_thread(self._read)
        except (TimeoutError, UnavailableError):
            raise overloaded("The keys cannot be checked, because the gateway's database does not answer.") from None

    def _read(self) -> None:
        began = time.monotonic()
        with self._database.read() as connection:
            rows = connection.execute(sa.select(keys.table)).all()
        holders = {
            row.digest: Caller("key", row.id, row.name, implied_by(row.scopes.split()))
            for row in rows
            if not row.revoked_at and row.name != keys.FIRST_KEY_NAME
        }
        if self._first and not any(row.revoked_at for row in rows if row.digest == self._first):
            holders[self._first] = Caller("key", keys.id_of_first(self._first), keys.FIRST_KEY_NAME, frozenset(Scope))
        if began > self._read_at:  # a reading that was given up on may end after a later one
            self.holders, self.has_had_keys, self._read_at = holders, self.has_had_keys or bool(rows), began
