"""The hashes that keep an erased person from coming back with a later import."""

import hashlib
from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from peerlode_core.database import insert_all, rows_in
from peerlode_core.stubs.common.v1.common_pb2 import Author, Record
from peerlode_core.text import plain
from peerlode_disambiguator import contact
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity.clues import MOST_COAUTHORS
from peerlode_disambiguator.store import parsed


def remember(connection: sa.Connection, authorships: Sequence[tuple[str, Record, int]], by_name_alone: bool) -> None:
    """Each authorship is a source, a record and the person's position in it."""
    hashes: set[bytes] = set()
    for source, record, position in authorships:
        author = record.authors[position]
        hashes.update(_of_ids(source, author), _of_circumstances(record, author, _team(record), by_name_alone))
    hashes -= {row.hash for row in rows_in(connection, sa.select(t.erasures), t.erasures.c.hash, hashes)}
    insert_all(connection, t.erasures, ({"hash": hashed} for hashed in sorted(hashes)))


def blank_out(connection: sa.Connection, records: Sequence[tuple[str, Record, Record]]) -> None:
    """Empties the erased authors of incoming records, each given with its source and its stored version.

    A namesake is safe if the stored version has them, or if the network knows their id.
    """
    erased = set(connection.scalars(sa.select(t.erasures.c.hash)))
    for source, record, stored in records if erased else ():
        team, present = _team(record), {(position, author.name) for position, author in enumerate(stored.authors)}
        for position, author in enumerate(record.authors):
            if not erased.isdisjoint(_of_ids(source, author)) or (
                (position, author.name) not in present
                and not erased.isdisjoint(_of_circumstances(record, author, team, by_name_alone=True))
                and not _is_known(connection, source, author)
            ):
                author.Clear()


def _is_known(connection: sa.Connection, source: str, author: Author) -> bool:
    by_id = sa.and_(t.mentions.c.source_id == author.id, t.mentions.c.source == source)
    query = sa.select(t.mentions.c.id).where(by_id | (t.mentions.c.orcid == author.orcid)).limit(1)
    return connection.scalar(query) is not None


def _of_ids(source: str, author: Author) -> Iterator[bytes]:
    if author.id:
        yield _hash("id", source, author.id)
    if author.orcid:
        yield _hash("orcid", author.orcid)


def _of_circumstances(record: Record, author: Author, team: list[str], by_name_alone: bool) -> Iterator[bytes]:
    """A common name alone would also erase namesakes, so it counts only beside something else."""
    if not author.name:
        return
    name, (affiliation, email) = parsed(author.name), contact.separate(author.affiliation)
    yield _hash(name.first[:1], name.last, plain(record.title))
    yield from (_hash(name.key, "with", other) for other in team if other != name.key)
    if affiliation:
        yield _hash(name.key, "at", plain(affiliation))
    if email := author.email.lower() or email:
        yield _hash(name.last, email)
    if by_name_alone and len(name.first) > 1:
        yield _hash(name.key)


def _team(record: Record) -> list[str]:
    return [parsed(author.name).key for author in record.authors[:MOST_COAUTHORS] if author.name]


def _hash(*parts: str) -> bytes:
    return hashlib.blake2b("\n".join(parts).encode(), digest_size=16).digest()
