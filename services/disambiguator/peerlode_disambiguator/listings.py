"""What a source says of a person apart from any paper, such as DBLP's aliases and homepages."""

from collections.abc import Collection, Iterable, Sequence

import sqlalchemy as sa

from peerlode_core.database import delete_in, insert_all, rows_in
from peerlode_core.stubs.events.v1.internal_pb2 import ExtractedPerson
from peerlode_disambiguator import backlog, erasures, store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.linkage.sources import SourceKey


def ingest(connection: sa.Connection, job: int, people: Sequence[ExtractedPerson]) -> None:
    kept = erasures.without_erased(connection, people)
    rows = (
        {"import_id": job, "source_id": value, "payload": person.SerializeToString()}
        for person in kept
        for value in person.ids
    )
    insert_all(connection, t.listings, rows)
    _reexamine(connection, (value for person in kept for value in person.ids))


def withdraw(connection: sa.Connection, job: int) -> None:
    theirs = t.listings.c.import_id == job
    _reexamine(connection, connection.scalars(sa.select(t.listings.c.source_id).where(theirs)))
    connection.execute(sa.delete(t.listings).where(theirs))


def of(connection: sa.Connection, keys: Collection[SourceKey]) -> dict[SourceKey, ExtractedPerson]:
    """The newest listing of each id that has one."""
    return {key: person for _, key, person in _stored(connection, keys)}


def erase(connection: sa.Connection, keys: Collection[SourceKey]) -> list[ExtractedPerson]:
    """Deletes and returns every listing of these ids and of their aliases."""
    aliases = {(person.source, value) for _, _, person in _stored(connection, keys) for value in person.ids}
    found = _stored(connection, aliases)
    delete_in(connection, t.listings.c.id, [number for number, _, _ in found])
    return [person for _, _, person in found]


def _stored(connection: sa.Connection, keys: Collection[SourceKey]) -> list[tuple[int, SourceKey, ExtractedPerson]]:
    query = sa.select(t.listings).order_by(t.listings.c.id)
    rows = rows_in(connection, query, t.listings.c.source_id, (value for _, value in keys))
    parsed = ((row, ExtractedPerson.FromString(row.payload)) for row in rows)
    return [(row.id, key, person) for row, person in parsed if (key := (person.source, row.source_id)) in keys]


def _reexamine(connection: sa.Connection, values: Iterable[str]) -> None:
    query = sa.select(store.LEAD.c.name_id).join_from(t.mentions, store.LEAD, store.ON_LEAD)
    names = rows_in(connection, query.distinct(), t.mentions.c.source_id, values)
    backlog.mark_stale(connection, t.stale_names, (row.name_id for row in names))
