"""Finds things in the network by whatever users call them."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.database import rows_in
from peerlode_core.errors import InvalidError, NotFoundError
from peerlode_core.stubs.events.v1.profile_pb2 import Profile
from peerlode_core.text import plain
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity import matching
from peerlode_disambiguator.identity.names import Name, parse

IN_FORCE = t.corrections.c.undone_at.is_(None)
OVERRULED = sa.exists().where(
    t.corrected_mentions.c.mention_id == t.mentions.c.id,
    t.corrected_mentions.c.overrules_ids,
    t.corrections.c.id == t.corrected_mentions.c.correction_id,
    IN_FORCE,
)
MENTIONS = (
    sa.select(t.mentions, t.names.c.printed, OVERRULED.label("overruled"))
    .join(t.names, t.names.c.id == t.mentions.c.name_id)
    .where(t.mentions.c.position.is_not(None))
)
CITED = sa.select(t.citations.c.paper_id, t.records.c.paper_id.label("cited")).join(
    t.records,
    sa.and_(t.records.c.key == t.citations.c.key, t.records.c.source == t.citations.c.source, t.records.c.is_current),
)


def parsed(printed: str) -> Name:
    """A stored name. Only an author with an id is stored under one that names nobody."""
    return parse(printed) or Name((), "", (plain(printed) or "?",))


def survivors(connection: sa.Connection, numbers: Iterable[int]) -> dict[int, int]:
    """Each id's living person, itself or the one that it was merged into. Ids that lead to nobody are left out."""
    query = sa.select(t.persons.c.id, t.persons.c.merged_into, t.persons.c.profile.is_not(None))
    found, merged = {}, {}
    for number, successor, lives in rows_in(connection, query, t.persons.c.id, numbers):
        if lives:
            found[number] = number
        elif successor:
            merged[number] = successor
    later = survivors(connection, merged.values()) if merged else {}
    return found | {number: later[successor] for number, successor in merged.items() if successor in later}


def with_absorbed(connection: sa.Connection, people: Iterable[int]) -> dict[int, int]:
    """The people and every id that redirects to them, each with the person."""
    found = frontier = {person: person for person in people}
    query = sa.select(t.persons.c.id, t.persons.c.merged_into)
    while frontier:
        rows = rows_in(connection, query, t.persons.c.merged_into, frontier)
        frontier = {number: found[successor] for number, successor in rows if number not in found}
        found = found | frontier
    return found


def profiles(connection: sa.Connection, people: Iterable[int]) -> dict[int, Profile]:
    rows = rows_in(connection, sa.select(t.persons.c.id, t.persons.c.profile), t.persons.c.id, people)
    return {number: Profile.FromString(profile) for number, profile in rows if profile}


def find_people(connection: sa.Connection, references: Collection[str]) -> list[int]:
    """By peerlode id, source id (bare, or as `source:id`) or ORCID."""
    wanted = [reference.strip() for reference in references]
    own = survivors(connection, filter(None, map(ids.PERSON.parse, wanted)))
    holders = defaultdict(set)
    query = sa.select(t.mentions.c.person_id, t.mentions.c.source, t.mentions.c.source_id, t.mentions.c.orcid)
    query = query.where(t.mentions.c.person_id.is_not(None), ~OVERRULED)
    values = wanted + [reference.partition(":")[2] for reference in wanted]
    for person, source, value, _ in rows_in(connection, query, t.mentions.c.source_id, values):
        holders[value].add(person)
        holders[f"{source}:{value}"].add(person)
    orcids = defaultdict(set)
    for row in rows_in(connection, query, t.mentions.c.orcid, filter(None, map(ids.orcid, wanted))):
        orcids[row.orcid].add(row.person_id)

    found, unknown = [], []
    for reference in wanted:
        number = ids.PERSON.parse(reference)
        people = {own[number]} if number in own else holders.get(reference) or orcids.get(ids.orcid(reference))
        if not people:
            unknown.append(reference)
        elif len(people) > 1:
            raise InvalidError(f"{reference!r} may be {' or '.join(map(ids.PERSON.format, sorted(people)[:10]))}.")
        else:
            found.append(min(people))
    if unknown:
        more = f" and {len(unknown) - 10:,} more" if len(unknown) > 10 else ""
        raise NotFoundError(f"The network has no person with the id {', '.join(map(repr, unknown[:10]))}{more}.")
    return found


def find_person(connection: sa.Connection, reference: str) -> int:
    return find_people(connection, [reference])[0]


def find_paper(connection: sa.Connection, reference: str) -> int:
    """By peerlode id, source id (bare, or as `source:id`) or DOI."""
    source, _, value = (reference := reference.strip()).partition(":")
    queries = (
        sa.select(t.papers.c.id).where(t.papers.c.id == ids.PAPER.parse(reference)),
        sa.select(t.records.c.paper_id).where(t.records.c.source_id == reference),
        sa.select(t.records.c.paper_id).where(t.records.c.source_id == value, t.records.c.source == source),
        sa.select(t.papers.c.id).where(t.papers.c.doi == ids.doi(reference)),
    )
    for query in queries:
        found = sorted(set(connection.scalars(query)))
        if len(found) > 1:
            raise InvalidError(f"{reference!r} may be {' or '.join(map(ids.PAPER.format, found[:10]))}.")
        if found:
            return int(found[0])
    raise NotFoundError(f"The network has no paper with the id {reference!r}.")


def find_venue(connection: sa.Connection, reference: str) -> int:
    for condition in t.venues.c.id == ids.VENUE.parse(reference), t.venues.c.key == plain(reference):
        if found := connection.scalar(sa.select(t.venues.c.id).where(condition)):
            return int(found)
    raise NotFoundError(f"The network has no venue {reference!r}.")


def names_matching(connection: sa.Connection, names: Collection[Name], known: Collection[int] = ()) -> dict[int, Name]:
    """The stored names that match any of these, apart from the `known` ids."""
    askers = defaultdict(list)
    for name in names:
        for probe in matching.probes(name):
            askers[probe].append(name)
    query = sa.select(t.name_keys.c.key, t.names.c.id, t.names.c.printed).join(
        t.names, t.names.c.id == t.name_keys.c.name_id
    )
    found = {}
    for key, number, printed in rows_in(connection, query, t.name_keys.c.key, askers):
        if number not in known and any(matching.match(name, parsed(printed)) is not None for name in askers[key]):
            found[number] = parsed(printed)
    return found


def renamed_to(connection: sa.Connection, name_ids: Iterable[int]) -> set[int]:
    query = sa.select(t.corrections.c.person_id).where(IN_FORCE)
    people = {row.person_id for row in rows_in(connection, query, t.corrections.c.name_id, name_ids)}
    return set(survivors(connection, people).values())
