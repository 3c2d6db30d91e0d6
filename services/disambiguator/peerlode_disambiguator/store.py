"""Finds things in the network by whatever users call them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.database import rows_in
from peerlode_core.errors import InvalidError, NotFoundError
from peerlode_core.stubs.events.v1.profile_pb2 import Profile
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity import matching
from peerlode_disambiguator.identity.names import Name
from peerlode_disambiguator.identity.names import parsed as parsed
from peerlode_disambiguator.linkage import sources, venue_names

IN_FORCE = t.corrections.c.undone_at.is_(None)


def _overruled(mentions: Any) -> Any:
    return sa.exists().where(
        t.corrected_mentions.c.mention_id == mentions.c.id,
        t.corrected_mentions.c.overrules_ids,
        t.corrections.c.id == t.corrected_mentions.c.correction_id,
        IN_FORCE,
    )


OVERRULED = _overruled(t.mentions)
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
# Joined ON_LEAD, each record's mention has the one that stands for its author in the paper.
LEAD = t.mentions.alias("lead")
ON_LEAD = LEAD.c.id == sa.func.coalesce(t.mentions.c.same_as, t.mentions.c.id)
HOLDERS = (
    sa.select(LEAD.c.person_id, t.mentions.c.source, t.mentions.c.source_id, t.mentions.c.orcid)
    .join_from(t.mentions, LEAD, ON_LEAD)
    .where(LEAD.c.person_id.is_not(None), ~_overruled(LEAD))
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


def holders(connection: sa.Connection, references: Collection[str]) -> dict[str, set[int]]:
    """Whose peerlode id, source id (bare, or as `source:id`) or ORCID each is. Unknown ones are left out."""
    wanted = {reference: reference.strip() for reference in references}
    own = survivors(connection, filter(None, map(ids.PERSON.parse, wanted)))
    shares = defaultdict[sources.SourceKey, Counter[int]](Counter)
    values = [value for text in wanted.values() for value in (text, text.partition(":")[2])]
    for person, source, value, _ in rows_in(connection, HOLDERS, t.mentions.c.source_id, values):
        shares[source, value][person] += 1
    by_id, by_orcid = defaultdict[str, set[int]](set), defaultdict(set)
    for (source, value), papers in shares.items():
        ranked = sorted(papers, key=lambda person: (-papers[person], person))
        for text in value, f"{source}:{value}":  # an algorithm's id has strays, and means whoever has most of it
            by_id[text].update(ranked[:1] if sources.guesses_authors(source) else ranked)
    for row in rows_in(connection, HOLDERS, t.mentions.c.orcid, filter(None, map(ids.orcid, wanted.values()))):
        by_orcid[row.orcid].add(row.person_id)
    found = {}
    for reference, text in wanted.items():
        number = ids.PERSON.parse(text)
        if people := {own[number]} if number in own else by_id.get(text) or by_orcid.get(ids.orcid(text)):
            found[reference] = people
    return found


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
