"""Finds things in the network by whatever users call them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.database import rows_in
from peerlode_core.errors import InvalidError, NotFoundError
from peerlode_core.stubs.events.v1.profile_pb2 import Profile
from peerlode_disambiguator import holding
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.holding import HOLDERS as HOLDERS
from peerlode_disambiguator.holding import IN_FORCE as IN_FORCE
from peerlode_disambiguator.holding import LEAD as LEAD
from peerlode_disambiguator.holding import ON_LEAD as ON_LEAD
from peerlode_disambiguator.holding import OVERRULED as OVERRULED
from peerlode_disambiguator.holding import survivors as survivors
from peerlode_disambiguator.identity import matching
from peerlode_disambiguator.identity.names import Name
from peerlode_disambiguator.identity.names import parsed as parsed
from peerlode_disambiguator.linkage import sources, venue_names
from peerlode_disambiguator.roster import confinement

MENTIONS = (
    sa.select(
        *t.mentions.c["id", "paper_id", "position", "name_id", "person_id"],
        *t.mentions.c["affiliation", "email", "orcid", "source", "source_id"],
        t.names.c.printed,
        OVERRULED.label("overruled"),
    )
    .join(t.names, t.names.c.id == t.mentions.c.name_id)
    .where(t.mentions.c.position.is_not(None))
)
CITED = (
    sa.select(t.citations.c.paper_id, t.records.c.paper_id.label("cited"))
    .distinct()
    .join(t.handles, t.handles.c.handle == t.citations.c.handle)
    .join(t.records, t.records.c.id == t.handles.c.record_id)
    .where(t.records.c.paper_id != t.citations.c.paper_id)
)


def has_rows(connection: sa.Connection, table: sa.Table) -> bool:
    """Spares a network that has no citations, say, a look-up for each paper."""
    return connection.scalar(sa.select(sa.literal(1)).select_from(table).limit(1)) is not None


def with_twins(connection: sa.Connection, mentions: Collection[Any]) -> Iterator[tuple[int, Any]]:
    """Each row of MENTIONS under its id, and under the same id its author's mentions in the paper's other records."""
    yield from ((row.id, row) for row in mentions)
    twins = sa.select(*t.mentions.c["same_as", "source", "source_id"], t.names.c.printed)
    twins = twins.join(t.names, t.names.c.id == t.mentions.c.name_id)
    if connection.execute(twins.where(t.mentions.c.same_as.is_not(None)).limit(1)).first():
        found = rows_in(connection, twins, t.mentions.c.same_as, (row.id for row in mentions))
        yield from ((row.same_as, row) for row in found)


def source_ids(connection: sa.Connection, mentions: Collection[Any]) -> dict[int, list[sources.SourceKey]]:
    found = defaultdict(list)
    for number, row in with_twins(connection, mentions):
        if row.source_id:
            found[number].append((row.source, row.source_id))
    return found


def references(connection: sa.Connection, papers: Iterable[int]) -> dict[int, list[int]]:
    """The cited papers that the network has."""
    found = defaultdict(list)
    if has_rows(connection, t.citations):
        for paper, cited in sorted(rows_in(connection, CITED, t.citations.c.paper_id, papers)):
            found[paper].append(cited)
    return found


def heir(connection: sa.Connection, number: int) -> int:
    """The living person that an id leads to, or 0."""
    return survivors(connection, [number]).get(number, 0)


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


def holders(connection: sa.Connection, references: Collection[str]) -> dict[str, set[int]]:
    """As `holding.holders`, among those whom the caller may be shown."""
    audience, held = confinement.of(connection), holding.holders(connection, references)
    return {reference: shown for reference, people in held.items() if (shown := set(audience.among(people)))}


def find_people(connection: sa.Connection, references: Collection[str]) -> list[int]:
    """Each reference must be one person's."""
    found = holders(connection, references)
    for reference, people in found.items():
        if len(people) > 1:
            raise InvalidError(f"{reference!r} may be {' or '.join(map(ids.PERSON.format, sorted(people)[:10]))}.")
    unknown = [reference.strip() for reference in references if reference not in found]
    if unknown:
        more = f" and {len(unknown) - 10:,} more" if len(unknown) > 10 else ""
        raise NotFoundError(f"The network has no person with the id {', '.join(map(repr, unknown[:10]))}{more}.")
    return [min(found[reference]) for reference in references]


def find_person(connection: sa.Connection, reference: str) -> int:
    return find_people(connection, [reference])[0]


def surviving_papers(connection: sa.Connection, numbers: Iterable[int]) -> dict[int, int]:
    """Each id's paper, itself or the one that it was merged into. Ids that lead to none are left out."""
    heirs = {number: number for number in numbers}
    heirs |= dict(rows_in(connection, sa.select(t.merged_papers), t.merged_papers.c.id, heirs))
    living = {row.id for row in rows_in(connection, sa.select(t.papers.c.id), t.papers.c.id, heirs.values())}
    return {number: heir for number, heir in heirs.items() if heir in living}


def find_paper(connection: sa.Connection, reference: str) -> int:
    """By peerlode id, source id (bare, or as `source:id`) or DOI, of any of the paper's records."""
    source, _, value = (reference := reference.strip()).partition(":")
    if (number := ids.PAPER.parse(reference)) and (own := surviving_papers(connection, [number])):
        return own[number]
    papers = sa.select(t.records.c.paper_id)
    handles = sources.handle("doi", ids.doi(reference)), sources.handle(source.lower(), value)
    queries = (
        papers.where(t.records.c.source_id == reference),
        papers.where(t.records.c.source_id == value, t.records.c.source == source),
        papers.join(t.handles, t.handles.c.record_id == t.records.c.id).where(t.handles.c.handle.in_(handles)),
    )
    for query in queries:
        found = sorted(set(connection.scalars(query)))
        if len(found) > 1:
            raise InvalidError(f"{reference!r} may be {' or '.join(map(ids.PAPER.format, found[:10]))}.")
        if found:
            return int(found[0])
    raise NotFoundError(f"The network has no paper with the id {reference!r}.")


def find_venue(connection: sa.Connection, reference: str) -> int:
    """By id, or by any spelling or acronym that a record has."""
    key, venues = (
        venue_names.read(reference[:1000]).key,
        sa.select(t.venues.c.main_id).where(t.venues.c.paper_count > 0),
    )
    for condition in t.venues.c.id == ids.VENUE.parse(reference), t.venues.c.key == key, t.venues.c.acronym == key:
        if key and len(found := set(connection.scalars(venues.where(condition)))) == 1:
            return int(found.pop())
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
