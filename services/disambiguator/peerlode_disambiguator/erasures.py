"""The hashes that keep an erased person from coming back with a later import."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence

import sqlalchemy as sa

from peerlode_core.database import insert_all, rows_in
from peerlode_core.stubs.common.v1.common_pb2 import Author, Record, SourceId
from peerlode_core.stubs.events.v1.internal_pb2 import ExtractedPerson
from peerlode_core.text import plain
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity.clues import MOST_COAUTHORS
from peerlode_disambiguator.identity.names import parsed
from peerlode_disambiguator.linkage.sources import ORCID, Sourced


def remember(connection: sa.Connection, authorships: Sequence[tuple[Sourced, int]], by_name_alone: bool) -> None:
    """Each authorship is a record and the person's place in it."""
    hashes: set[bytes] = set()
    for sourced, place in authorships:
        author = sourced.record.authors[place]
        hashes.update(
            _of_ids(sourced.source, [author.id], author.orcid),
            _of_circumstances(sourced, author, _team(sourced.record), by_name_alone),
        )
    keep(connection, hashes)


def remember_listed(connection: sa.Connection, people: Iterable[ExtractedPerson]) -> None:
    keep(connection, {hashed for person in people for hashed in _of_ids(person.source, person.ids, person.orcid)})


def blank_out(connection: sa.Connection, records: Sequence[tuple[Sourced, Record]]) -> None:
    """Empties the erased authors of incoming records, each given with its stored version.

    A namesake is safe if the stored version has them, or if the network knows their id.
    """
    erased = _all(connection)
    for sourced, stored in records if erased else ():
        team, present = _team(sourced.record), {(place, author.name) for place, author in enumerate(stored.authors)}
        for place, author in enumerate(sourced.record.authors):
            if not erased.isdisjoint(_of_ids(sourced.source, [author.id], author.orcid)) or (
                (place, author.name) not in present
                and not erased.isdisjoint(_of_circumstances(sourced, author, team, by_name_alone=True))
                and not _is_known(connection, sourced.source, author)
            ):
                author.Clear()


def without_erased(connection: sa.Connection, people: Sequence[ExtractedPerson]) -> Sequence[ExtractedPerson]:
    erased = _all(connection) if people else None
    return [p for p in people if erased.isdisjoint(_of_ids(p.source, p.ids, p.orcid))] if erased else people


def among(connection: sa.Connection, people: Iterable[SourceId]) -> list[SourceId]:
    """The source "orcid" stands for ORCIDs."""
    erased = _all(connection)
    return [p for p in people if _hash(*(() if p.source == ORCID else ("id",)), p.source, p.value) in erased]


def has(connection: sa.Connection, hashed: bytes) -> bool:
    return connection.scalar(sa.select(t.erasures.c.hash).where(t.erasures.c.hash == hashed)) is not None


def _all(connection: sa.Connection) -> set[bytes]:
    return set(connection.scalars(sa.select(t.erasures.c.hash)))


def keep(connection: sa.Connection, hashes: set[bytes]) -> None:
    hashes -= {row.hash for row in rows_in(connection, sa.select(t.erasures), t.erasures.c.hash, hashes)}
    insert_all(connection, t.erasures, ({"hash": hashed} for hashed in sorted(hashes)))


def _is_known(connection: sa.Connection, source: str, author: Author) -> bool:
    by_id = sa.and_(t.mentions.c.source_id == author.id, t.mentions.c.source == source)
    query = sa.select(t.mentions.c.id).where(by_id | (t.mentions.c.orcid == author.orcid)).limit(1)
    return connection.scalar(query) is not None


def _of_ids(source: str, values: Iterable[str], orcid: str) -> Iterator[bytes]:
    yield from (_hash("id", source, value) for value in values if value)
    if orcid:
        yield _hash("orcid", orcid)


def _of_circumstances(sourced: Sourced, author: Author, team: list[str], by_name_alone: bool) -> Iterator[bytes]:
    """A common name alone would also erase namesakes, so it counts only beside something else."""
    if not author.name:
        return
    name = parsed(author.name)
    for paper in sourced.title.decode(), *map(" ".join, sourced.ids):
        yield _hash(name.first[:1], name.last, paper)
    yield from (_hash(name.key, "with", other) for other in team if other != name.key)
    if author.affiliation:
        yield _hash(name.key, "at", plain(author.affiliation))
    if author.email:
        yield _hash(name.last, author.email.lower())
    if by_name_alone and len(name.first) > 1:
        yield _hash(name.key)


def _team(record: Record) -> list[str]:
    return [parsed(author.name).key for author in record.authors[:MOST_COAUTHORS] if author.name]


def _hash(*parts: str) -> bytes:
    return hashlib.blake2b("\n".join(parts).encode(), digest_size=16).digest()
