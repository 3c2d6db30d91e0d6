"""API keys as they are stored. A key is long and random, so a plain hash of it cannot be reversed."""

import hashlib
import re
import secrets
import time
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel, Field

from peerlode_core import paging
from peerlode_core.database import Database, Id
from peerlode_core.errors import ConflictError, InvalidError, NotFoundError
from peerlode_core.jobs import now
from peerlode_core.stubs.common.v1.common_pb2 import Page
from peerlode_gateway.access.scopes import Scope, implied_by
from peerlode_gateway.store import metadata

FRESH_SECONDS = 0.5  # no replica goes by an older reading of the keys, so a change waits this long before it returns
FIRST_KEY_NAME = "PEERLODE_FIRST_KEY"
LONGEST_NAME = 80
_PLACEHOLDER = re.compile(r"change.?(me|it)|replace|example|password|secret|0123456|abcdefg", re.IGNORECASE)

# A revoked key's row stays, because a server that has ever had a key is never open again.
table = sa.Table(
    "keys",
    metadata,
    sa.Column("number", Id, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("digest", sa.LargeBinary, nullable=False, unique=True),
    sa.Column("scopes", sa.Text, nullable=False),
    sa.Column("created_at", sa.Text, nullable=False),
    sa.Column("created_by", sa.Text, nullable=False),
    sa.Column("revoked_at", sa.Text),
)
LIVE = table.c.revoked_at.is_(None)


class Key(BaseModel):
    id: str
    name: str
    scopes: list[Scope]
    created_at: str
    created_by: str
    revoked_at: str | None


class CreatedKey(Key):
    key: str = Field(description="Send it as `Authorization: Bearer KEY`. It is not stored, and never shown again.")


def digest_of(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()


def create(database: Database, name: str, scopes: Iterable[str], by: str) -> CreatedKey:
    name = " ".join(name.split())
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()) or name == FIRST_KEY_NAME:
        raise InvalidError(f"A key's name is 1 to {LONGEST_NAME} printable characters, and not {FIRST_KEY_NAME}.")
    public = secrets.token_hex(4)
    key = f"plk_{public}_{secrets.token_hex(24)}"
    with database.write() as connection:
        if same := connection.scalar(sa.select(table.c.id).where(table.c.name == name, LIVE)):
            raise ConflictError(f"The key {same} has the name {name!r}. Choose another, or revoke that key.")
        row = _insert(connection, f"plk_{public}", name, digest_of(key), scopes, by)
    time.sleep(FRESH_SECONDS)
    return CreatedKey(key=key, **_described(row).model_dump())


def listed(database: Database, page: Page) -> tuple[list[Key], str]:
    with database.read() as connection:
        rows, cursor = paging.rows_of(connection, sa.select(table), table.c.number, page, newest_first=True)
    return list(map(_described, rows)), cursor


def revoke(database: Database, reference: str) -> Key:
    """By id or name, or by the key itself, which starts with its id."""
    reference = " ".join(reference.split())
    public = found[0] if (found := re.match(r"plk_[0-9a-f]{8}", reference)) else None
    query = sa.select(table).where(table.c.id == public if public else table.c.name == reference)
    with database.write() as connection:
        if not (row := connection.execute(query.order_by(LIVE.desc(), table.c.number.desc())).first()):
            raise NotFoundError("No key has that id or name. `peerlode keys list` shows them.")
        change = sa.update(table).where(table.c.id == row.id).values(revoked_at=row.revoked_at or now())
        row = connection.execute(change.returning(table)).one()
    time.sleep(FRESH_SECONDS)
    return _described(row)


def checked_first(key: str) -> str:
    key = key.strip()
    is_varied = len(set(key)) >= 8 and key[:8] not in key[1:] and not _PLACEHOLDER.search(key)
    if not (re.fullmatch(r"[!-~]{32,512}", key) and is_varied):
        raise InvalidError(
            f"{FIRST_KEY_NAME} must be 32 to 512 random ASCII characters. Make one with `openssl rand -hex 32`."
        )
    return key


def id_of_first(digest: bytes) -> str:
    return f"plk_{hashlib.sha256(digest).hexdigest()[:8]}"


def record_first(database: Database, digest: bytes) -> None:
    """So that it can be listed and revoked. The row opens nothing: the key works only while it is set."""
    with database.write() as connection:
        connection.execute(sa.delete(table).where(table.c.name == FIRST_KEY_NAME, table.c.digest != digest, LIVE))
        if not connection.scalar(sa.select(table.c.id).where(table.c.digest == digest)):
            _insert(connection, id_of_first(digest), FIRST_KEY_NAME, digest, [Scope.ADMIN], "settings")


def _insert(connection: sa.Connection, public: str, name: str, digest: bytes, scopes: Iterable[str], by: str) -> Any:
    granted = " ".join(sorted(implied_by(scopes), key=list(Scope).index))
    row = {"id": public, "name": name, "digest": digest, "scopes": granted, "created_at": now(), "created_by": by}
    return connection.execute(sa.insert(table).values(row).returning(table)).one()


def _described(row: Any) -> Key:
    return Key.model_validate(row._asdict() | {"scopes": row.scopes.split()})
