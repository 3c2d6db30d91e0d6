"""The network's rows as messages for readers."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any

import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.database import batches, rows_in
from peerlode_core.stubs.common.v1.common_pb2 import PaperSummary, PersonSummary, SourceId, Venue
from peerlode_core.stubs.disambiguator.v1.corrections_pb2 import Correction
from peerlode_core.stubs.disambiguator.v1.network_pb2 import Authorship, Paper, SummarizeResponse
from peerlode_core.stubs.events.v1.profile_pb2 import Profile
from peerlode_disambiguator import directory, profiles, records, store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity import matching
from peerlode_disambiguator.identity.names import LONGEST_NAME, Name, in_reading_order, parse
from peerlode_disambiguator.roster import confinement

MOST_CANDIDATES = 200  # whose names a query is compared with

# Summaries are on the path of every search, so their statements are built once.
_CHOSEN: Any = sa.bindparam("chosen", expanding=True)
_WITH_VENUES = t.papers.outerjoin(t.venues, t.venues.c.id == t.papers.c.venue_id)
_PEOPLE = sa.select(t.persons.c.id, t.persons.c.profile).where(t.persons.c.id.in_(_CHOSEN))
_PAPERS = (
    sa.select(*t.papers.c["id", "source_id", "title", "year"], t.venues.c.name)
    .select_from(_WITH_VENUES)
    .where(t.papers.c.id.in_(_CHOSEN))
)
_VENUES = sa.select(*t.venues.c["id", "main_id", "name", "paper_count"]).where(t.venues.c.id.in_(_CHOSEN))


def summaries(
    connection: sa.Connection, people: Iterable[int] = (), papers: Iterable[int] = (), venues: Iterable[int] = ()
) -> SummarizeResponse:
    found = SummarizeResponse()
    shown = confinement.of(connection).among(people) if people else ()
    for number, packed in _chosen(connection, _PEOPLE, shown):
        if packed:
            found.people[number].CopyFrom(profiles.summary(Profile.FromString(packed)))
    for number, source_id, title, year, name in _chosen(connection, _PAPERS, papers):
        paper = found.papers[number]
        paper.id, paper.source_id, paper.title = ids.PAPER.format(number), source_id or "", title
        paper.year, paper.venue = year or 0, name or ""
    for number, main, name, count in _chosen(connection, _VENUES, venues):
        venue = found.venues[number]
        venue.id, venue.name, venue.paper_count = ids.VENUE.format(main), name, count
    return found


def people(connection: sa.Connection, numbers: Iterable[int]) -> dict[int, PersonSummary]:
    return dict(sorted(summaries(connection, people=numbers).people.items()))


def paper_summaries(connection: sa.Connection, numbers: Iterable[int]) -> dict[int, PaperSummary]:
    return dict(sorted(summaries(connection, papers=numbers).papers.items()))


def venues(connection: sa.Connection, numbers: Iterable[int]) -> dict[int, Venue]:
    return dict(sorted(summaries(connection, venues=numbers).venues.items()))


def _chosen(connection: sa.Connection, query: Any, numbers: Iterable[int]) -> Iterator[Any]:
    for batch in batches(numbers, 10_000):
        yield from connection.execute(query, {"chosen": batch}).all()


def name_holders(connection: sa.Connection, spellings: Collection[int]) -> dict[int, Profile]:
    """Whoever has printed one of these stored names, or was renamed to one. It may be a name that they now hide."""
    query = sa.select(t.mentions.c.person_id).distinct().where(t.mentions.c.person_id.is_not(None))
    holders = {row.person_id for row in rows_in(connection, query, t.mentions.c.name_id, spellings)}
    return store.profiles(
        connection, confinement.of(connection).among(holders | store.renamed_to(connection, spellings))
    )


def people_named(connection: sa.Connection, name: Name) -> list[int]:
    """Those with most papers first. One word is a family name. A hidden name finds nobody."""
    family = sa.select(t.name_keys.c.name_id).where(t.name_keys.c.key.between(f"{name.last} ", f"{name.last}!"))
    spellings = set(store.names_matching(connection, [name]) if name.given else connection.scalars(family))
    found = name_holders(connection, spellings)

    def fits(profile: Profile) -> bool:
        if name.given:
            return any(matching.match(name, other) is not None for other in profiles.known_as(profile))
        shown = map(store.parsed, (profile.name, *profile.other_names))
        return any(reading.family == name.last for other in shown for reading in matching.readings(other))

    return sorted((n for n in found if fits(found[n])), key=lambda n: (-len(found[n].paper_ids), n))


def bearers(connection: sa.Connection, text: str, limit: int) -> list[int]:
    """Those whose name the text is, most papers first. Unlike `people_named`, "deep learning" is not D. Learning."""
    name = parse(text) if len(text) <= LONGEST_NAME else None
    if not name or name.is_organisation:
        return []
    candidates = directory.with_word(connection, name.family[-1], name.first[:3])

    def fits(printed: str) -> bool:
        other = store.parsed(printed)
        if not name.given:
            return other.last == name.last
        found = matching.match(name, other)
        return found is not None and (len(name.first) == 1 or matching.Match.FIRST_NAME in found)

    found: list[int] = []
    for batch in batches(islice(candidates, MOST_CANDIDATES), limit):
        held = {n: Profile.FromString(packed) for n, packed in _chosen(connection, _PEOPLE, batch)}
        found += (n for n in batch if any(map(fits, (held[n].name, *held[n].other_names))))
        if len(found) >= limit:
            break
    return found[:limit]


def papers(connection: sa.Connection, numbers: Collection[int]) -> list[Paper]:
    query = sa.select(t.papers, t.venues.c.name, t.venues.c.main_id).select_from(_WITH_VENUES)
    found = {
        row.id: Paper(
            id=ids.PAPER.format(row.id),
            title=row.title,
            abstract=row.abstract,
            year=row.year,
            venue=row.name,
            venue_id=ids.VENUE.format(row.main_id) if row.main_id else "",
            doi=row.doi,
        )
        for row in rows_in(connection, query, t.papers.c.id, numbers)
    }
    for sourced in sorted(records.load(connection, t.records.c.paper_id, numbers), key=lambda record: record.rank):
        paper, record = found[sourced.paper], sourced.record
        for key in [SourceId(source=sourced.source, value=record.id)] * bool(record.id) + list(record.other_ids):
            paper.source_ids.extend([key] if key not in paper.source_ids else [])
    for number, cited in store.references(connection, numbers).items():
        found[number].references.extend(map(ids.PAPER.format, cited))
    mentions = list(rows_in(connection, store.MENTIONS.order_by(t.mentions.c.position), t.mentions.c.paper_id, numbers))
    known = store.profiles(connection, filter(None, (row.person_id for row in mentions)))
    audience = confinement.of(connection)
    # An author who is not identified yet is left out, since the name may turn out to be a hidden one.
    for row in (row for row in mentions if row.person_id in known):
        profile, name = known[row.person_id], in_reading_order(row.printed)
        shown = name if name in profile.other_names else profile.name
        more = {"person_id": profile.id, "affiliation": row.affiliation} if audience.shows(row.person_id) else {}
        found[row.paper_id].authors.append(Authorship(position=row.position, name=shown, **more))
    return [found[number] for number in numbers]


def corrections(connection: sa.Connection, rows: list[Any]) -> list[Correction]:
    side, moved = t.corrected_mentions, defaultdict(list)
    query = sa.select(side.c.correction_id, t.mentions.c.paper_id).join(
        t.mentions, t.mentions.c.id == side.c.mention_id
    )
    for correction, paper in rows_in(
        connection, query.where(side.c.moved), side.c.correction_id, (row.id for row in rows)
    ):
        moved[correction].append(ids.PAPER.format(paper))
    audience = confinement.of(connection)

    def shown(person: int | None) -> str:
        is_shown = person and (not audience.is_confined or audience.shows(store.heir(connection, person)))
        return ids.PERSON.format(person) if person and is_shown else ""

    return [
        Correction(
            id=ids.CORRECTION.format(row.id),
            kind=row.kind,
            person_id=shown(row.person_id),
            other_id=shown(row.other_id),
            paper_ids=dict.fromkeys(moved[row.id]),
            created_at=row.created_at,
            undone_at=row.undone_at,
            made_by=row.made_by,
            undone_by=row.undone_by,
        )
        for row in rows
    ]
