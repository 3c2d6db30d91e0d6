"""Harvests' tables, beside the extractor's."""

import zlib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import orjson
import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.database import Id, insert_all, rows_in
from peerlode_core.jobs import Jobs
from peerlode_extractor.store import MIGRATIONS, metadata

__all__ = ["MIGRATIONS", "Place", "harvests", "held", "hold", "metadata", "people", "works"]


class Place(NamedTuple):
    """How far a run has come. It asks for its targets a group at a time."""

    group: int = 0
    earlier: int = 0  # works of the groups before
    cursor: str = "*"
    pages: int = 0
    works: int = 0
    is_second_pass: bool = False

    @property
    def fetched(self) -> int:
        return self.earlier + self.works

    def rewound(self, is_second_pass: bool = False) -> "Place":
        return Place(self.group, self.earlier, is_second_pass=is_second_pass)


def _required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


# A job's own state covers the fetching. The servicer adds what has become of its imports.
harvests = Jobs(
    "harvests",
    metadata,
    ids.HARVEST,
    _required("fingerprint", sa.Text, index=True),  # of the request
    _required("provider", sa.Text),
    _required("kind", sa.Text),
    _required("query", sa.Text),
    _required("since", sa.Integer),
    _required("most", sa.BigInteger),
    _required("saved", sa.Boolean, default=True),
    _required("label", sa.Text, default=""),
    sa.Column("targets", sa.JSON(none_as_null=True)),  # what the query stands for, once that is known
    sa.Column("refreshed_at", sa.Text),
    _required("imports", sa.JSON, default=[]),
    # The latest run.
    _required("began_at", sa.Text),
    _required("only_new", sa.Boolean),
    _required("place", sa.JSON),
    _required("available", sa.BigInteger),
    _required("earlier_imports", sa.Integer),
)
# Fetched and not yet handed to an import: the provider's JSON, compressed.
works = sa.Table(
    "harvested_works",
    metadata,
    sa.Column("id", Id, primary_key=True),
    _required("harvest_id", Id),
    _required("key", sa.Text),
    _required("payload", sa.LargeBinary),
    sa.UniqueConstraint("harvest_id", "key"),
)
# A row is a `WantedPerson` message until it has been looked up, and then a `HarvestedPerson`.
people = sa.Table(
    "harvested_people",
    metadata,
    sa.Column("id", Id, primary_key=True),
    _required("harvest_id", Id, index=True),
    _required("row", sa.Integer),
    sa.Column("wanted", sa.LargeBinary),
    sa.Column("finding", sa.LargeBinary),
)


def hold(connection: sa.Connection, harvest: int, found: Mapping[str, Any]) -> None:
    """Each work once, though two people on a list wrote it or a page came twice."""
    query = sa.select(works.c.key).where(works.c.harvest_id == harvest)
    known = {row.key for row in rows_in(connection, query, works.c.key, found)}
    packed = {key: zlib.compress(orjson.dumps(work), 1) for key, work in found.items() if key not in known}
    insert_all(connection, works, ({"harvest_id": harvest, "key": key, "payload": packed[key]} for key in packed))


def held(connection: sa.Connection, harvest: int) -> Iterator[bytes]:
    """As JSON Lines."""
    query = sa.select(works.c.payload).where(works.c.harvest_id == harvest).order_by(works.c.id)
    for payloads in connection.scalars(query).partitions(10):
        yield b"".join(zlib.decompress(payload) + b"\n" for payload in payloads)
