"""What a source says of a person apart from any paper, such as DBLP's aliases and homepages.

A listing is filed under each of its ids, or else under its ORCID. In DBLP a person's id is their name, so an author
without an id is looked up by the name as that source prints it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from peerlode_core.database import delete_in, insert_all, rows_in
from peerlode_core.stubs.events.v1.internal_pb2 import ExtractedPerson
from peerlode_disambiguator import backlog, erasures, store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.linkage.sources import ORCID, SourceKey


def ingest(connection: sa.Connection, job: int, people: Sequence[ExtractedPerson]) -> None:
    """A bare name says nothing, not even that it is one person's."""
    telling = [person for person in people if person.ids[1:] or person.homepages or person.orcid or person.affiliation]
    kept = erasures.without_erased(connection, telling)
    rows = (
        {"import_id": job, "source_id": value, "payload": person.SerializeToString()}
        for person in kept
        for value in _filed(person)
    )
    insert_all(connection, t.listings, rows)
    _reexamine(connection, (value for person in kept for value in _filed(person)))


def withdraw(connection: sa.Connection, job: int) -> None:
    theirs = t.listings.c.import_id == job
    _reexamine(connection, connection.scalars(sa.select(t.listings.c.source_id).where(theirs)))
    connection.execute(sa.delete(t.listings).where(theirs))


def of(connection: sa.Connection, mentions: Collection[Any]) -> dict[int, list[ExtractedPerson]]:
    """The newest listings of those rows of `store.MENTIONS` that have any."""
    if not store.has_rows(connection, t.listings):
        return {}
    keys = [(number, key_of(row)) for number, row in store.with_twins(connection, mentions)]
    keys += [(row.id, (ORCID, row.orcid)) for row in mentions if row.orcid]
    newest, found = {key: person for _, key, person in _stored(connection, {key for _, key in keys})}, defaultdict(list)
    for number, key in keys:
        if key in newest:
            found[number].append(newest[key])
    return found


def key_of(mention: Any) -> SourceKey:
    return mention.source, mention.source_id or mention.printed


def authors(connection: sa.Connection, values: Collection[str]) -> list[Any]:
    """The name and person of the authors whom listings under these ids may be about."""
    query = sa.select(store.LEAD.c.name_id, store.LEAD.c.person_id).distinct()
    query = query.join_from(t.mentions, store.LEAD, store.ON_LEAD).join(t.names, t.names.c.id == t.mentions.c.name_id)
    columns = t.mentions.c.source_id, t.mentions.c.orcid, t.names.c.printed
    return [row for column in columns for row in rows_in(connection, query, column, values)]


def erase(connection: sa.Connection, keys: Collection[SourceKey]) -> list[ExtractedPerson]:
    """Deletes and returns every listing of these ids and of their aliases."""
    aliases = {(person.source, value) for _, _, person in _stored(connection, keys) for value in _filed(person)}
    found = _stored(connection, aliases)
    delete_in(connection, t.listings.c.id, [number for number, _, _ in found])
    return [person for _, _, person in found]


def _stored(connection: sa.Connection, keys: Collection[SourceKey]) -> list[tuple[int, SourceKey, ExtractedPerson]]:
    query = sa.select(t.listings).order_by(t.listings.c.id)
    rows = rows_in(connection, query, t.listings.c.source_id, (value for _, value in keys))
    parsed = ((row, ExtractedPerson.FromString(row.payload)) for row in rows)
    return [(row.id, key, person) for row, person in parsed if (key := (person.source, row.source_id)) in keys]


def _filed(person: ExtractedPerson) -> Sequence[str]:
    return person.ids or [person.orcid]


def _reexamine(connection: sa.Connection, values: Iterable[str]) -> None:
    backlog.mark_stale(connection, t.stale_names, (row.name_id for row in authors(connection, set(values))))
