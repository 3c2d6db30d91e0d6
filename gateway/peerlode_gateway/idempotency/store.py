"""The keys in use. They are in the gateway's database, so every replica honours them."""

import time
from typing import Any

import sqlalchemy as sa

from peerlode_core.database import Database
from peerlode_gateway.store import MIGRATIONS as MIGRATIONS
from peerlode_gateway.store import metadata

KEPT_SECONDS = 24 * 3600
CLAIM_SECONDS = 60  # how long after its replica has died a key is free again

keys = sa.Table(
    "idempotency_keys",
    metadata,
    sa.Column("id", sa.LargeBinary, primary_key=True),  # a hash of the caller and the key
    sa.Column("attempt", sa.Text, nullable=False),
    sa.Column("expires", sa.Double, nullable=False, index=True),
    sa.Column("answer", sa.LargeBinary),  # sealed; none while the attempt runs
)


class Attempt:
    """One request's hold on a key. Once another has taken the key over, it changes nothing."""

    def __init__(self, database: Database, key_id: bytes, token: str) -> None:
        self._database, self._id, self._token = database, key_id, token
        self._own = sa.and_(keys.c.id == key_id, keys.c.attempt == token, keys.c.answer.is_(None))

    def claim(self) -> Any:
        """Takes the key, or else returns the row of the attempt that has it."""
        with self._database.write() as connection:
            connection.execute(sa.delete(keys).where(keys.c.expires < time.time()))
            if earlier := connection.execute(sa.select(keys).where(keys.c.id == self._id)).first():
                return earlier
            expires = time.time() + CLAIM_SECONDS
            connection.execute(sa.insert(keys).values(id=self._id, attempt=self._token, expires=expires))
            return None

    def renew(self) -> None:
        self._write(sa.update(keys).values(expires=time.time() + CLAIM_SECONDS))

    def finish(self, answer: bytes) -> None:
        self._write(sa.update(keys).values(answer=answer, expires=time.time() + KEPT_SECONDS))

    def release(self) -> None:
        self._write(sa.delete(keys))

    def _write(self, statement: sa.Update | sa.Delete) -> None:
        with self._database.write() as connection:
            connection.execute(statement.where(self._own))


def sweep(database: Database) -> None:
    with database.write() as connection:
        connection.execute(sa.delete(keys).where(keys.c.expires < time.time()))
