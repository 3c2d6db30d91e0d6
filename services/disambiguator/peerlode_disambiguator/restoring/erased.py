"""Finds whom a backup would bring back. People may have been merged or split before they were erased, so it goes by
their authorships: one stays if a living person still has it."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from copy import deepcopy
from typing import Any, NamedTuple

import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.database import batches, delete_in, rows_in, update_all
from peerlode_core.jobs import now
from peerlode_core.storage import take_numbers
from peerlode_core.stubs.common.v1.common_pb2 import Record
from peerlode_core.stubs.events.v1.profile_pb2 import Profile, ProfileChanged
from peerlode_disambiguator import erasures, publishing, records, store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.facts import following
from peerlode_disambiguator.facts.tables import pages
from peerlode_disambiguator.identity import matching
from peerlode_disambiguator.identity.continuity import Succession
from peerlode_disambiguator.restoring.witnesses import ERASED, LIVING, Seen

NEIGHBOURS = 10  # on each side of an id


class Returned(NamedTuple):
    person: int  # in the backup
    gone: list[Any]  # rows of `store.MENTIONS`
    kept: list[Any]
    erased_id: int | None  # the person's own, or one that they had absorbed


def find(connection: sa.Connection, later: Mapping[int, Seen], hashes: Collection[bytes]) -> list[Returned]:
    """Also stores the hashes."""
    stored = set(connection.scalars(sa.select(t.erasures.c.hash)))
    known = set(connection.scalars(sa.select(t.persons.c.id).where(t.persons.c.profile.is_(None))))
    matched = _matching(connection, fresh) if (fresh := set(hashes) - stored) else {}
    erasures.keep(connection, stored)
    erased = {person for person, seen in later.items() if seen.change in ERASED}
    living = store.survivors(connection, erased)
    parts = {ids.PERSON.format(person) for person in erased - known - living.keys()}
    parents = {n for n, seen in later.items() if seen.change == "split" and parts.intersection(seen.event.split_into)}
    lineage = _Lineage(connection, later)
    erased_ids = {
        living[number]: number for number in sorted(living, key=lambda n: living[n] == n) if number in lineage
    }
    suspects = {*erased_ids, *matched.values(), *store.survivors(connection, filter(lineage.__contains__, parents))}

    mentions = list(rows_in(connection, store.MENTIONS, t.mentions.c.person_id, suspects))
    held, own, found = _still_held(connection, mentions, later, lineage), defaultdict(list), []
    for row in mentions:
        own[row.person_id].append(row)
    for person, rows in sorted(own.items()):
        loose = [row for row in rows if row.id not in held]
        proven = [row for row in loose if row.id in matched]
        is_whole = erased_ids.get(person) == person or len(loose) == len(rows)
        if gone := loose if is_whole or not any(row.id in matched for row in rows) else proven:
            numbers = {row.id for row in gone}
            found.append(Returned(person, gone, [r for r in rows if r.id not in numbers], erased_ids.get(person)))
    return found


def set_apart(connection: sa.Connection, returned: Returned) -> tuple[int, int | None]:
    """Returns the person to erase, and the one who has the rest of the authorships."""
    person, gone, kept, erased_id = returned
    if not kept:
        return person, None
    if erased_id == person:
        doomed, rest = person, next(take_numbers(connection, "persons", 1))
    else:
        doomed, rest = erased_id or next(take_numbers(connection, "persons", 1)), person
        version = connection.scalar(sa.select(t.persons.c.version).where(t.persons.c.id == doomed)) or 0
        profile = Profile(id=ids.PERSON.format(doomed), name=gone[0].printed)
        publishing.record(connection, {doomed: ProfileChanged(version=version + 1, time=now(), profile=profile)})
    owners = {row.id: owner for rows, owner in ((gone, doomed), (kept, rest)) for row in rows}
    update_all(connection, t.mentions, ({"target": mention, "person_id": owner} for mention, owner in owners.items()))
    following.follow(connection, [person], Succession(owners))
    return doomed, rest


def drop_pages(connection: sa.Connection) -> set[int]:
    """An erased person's pages that the backup has as someone else's, or nobody's. Returns those people."""
    theirs = sa.select(pages.c.id, pages.c.person_id).where(pages.c.key.in_(sa.select(t.erasures.c.hash)))
    found = dict(connection.execute(theirs).all())
    delete_in(connection, pages.c.id, found)
    return set(filter(None, found.values()))


class _Lineage:
    """The ids that mean the same person in the backup as later, going by the names of those numbered next to them."""

    def __init__(self, connection: sa.Connection, later: Mapping[int, Seen]) -> None:
        living = connection.scalars(sa.select(t.persons.c.id).where(t.persons.c.profile.is_not(None)))
        self._connection, self._later = connection, later
        self._shared = sorted(n for n in living if n in later and later[n].change in LIVING)

    def __contains__(self, person: int) -> bool:
        place = bisect(self._shared, person)
        near = store.profiles(self._connection, self._shared[max(place - NEIGHBOURS, 0) : place + NEIGHBOURS])
        agreeing = sum(not _names(own).isdisjoint(_names(self._later[n].event.profile)) for n, own in near.items())
        return 2 * agreeing >= len(near)


def _matching(connection: sa.Connection, hashes: set[bytes]) -> dict[int, int]:
    """The mentions that an import would drop for these hashes, with their people. The table is left with only these."""
    connection.execute(sa.delete(t.erasures))
    erasures.keep(connection, hashes)
    places = set(_blanked(connection))
    query = sa.select(t.mentions.c.record_id, t.mentions.c.place, store.LEAD.c.id, store.LEAD.c.person_id)
    query = query.join_from(t.mentions, store.LEAD, store.ON_LEAD).where(store.LEAD.c.person_id.is_not(None))
    rows = rows_in(connection, query, t.mentions.c.record_id, (record for record, _ in places))
    return {lead: person for record, place, lead, person in rows if (record, place) in places}


def _blanked(connection: sa.Connection) -> Iterator[tuple[int, int]]:
    for batch in batches(connection.scalars(sa.select(t.records.c.id)).all(), 10_000):
        loaded = records.load(connection, t.records.c.id, batch)
        before = [deepcopy(sourced.record.authors) for sourced in loaded]
        erasures.blank_out(connection, [(sourced, Record()) for sourced in loaded])
        for sourced, authors in zip(loaded, before, strict=True):
            yield from ((sourced.id, n) for n, author in enumerate(authors) if author != sourced.record.authors[n])


def _still_held(
    connection: sa.Connection, mentions: list[Any], later: Mapping[int, Seen], lineage: _Lineage
) -> set[int]:
    holders: dict[str, list[Profile]] = {ids.PAPER.format(row.paper_id): [] for row in mentions}
    for profile in (seen.event.profile for seen in later.values()) if holders else ():
        for paper in holders.keys() & set(profile.paper_ids):
            holders[paper].append(profile)
    teams = defaultdict(set)
    for row in rows_in(connection, store.MENTIONS, t.mentions.c.paper_id, (row.paper_id for row in mentions)):
        teams[row.paper_id].add(row.person_id)

    def holds(profile: Profile, row: Any) -> bool:
        number, name = ids.PERSON.parse(profile.id) or 0, store.parsed(row.printed)
        if number in teams[row.paper_id] and number in lineage:
            return bool(number == row.person_id)
        return any(matching.match(name, store.parsed(other)) is not None for other in _names(profile))

    return {row.id for row in mentions if any(holds(p, row) for p in holders[ids.PAPER.format(row.paper_id)])}


def _names(profile: Profile) -> set[str]:
    return {profile.name, *profile.other_names}
