"""The network's rows as messages for readers."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.database import rows_in
from peerlode_core.stubs.common.v1.common_pb2 import PaperSummary, PersonSummary, SourceId, Venue
from peerlode_core.stubs.disambiguator.v1.corrections_pb2 import Correction
from peerlode_core.stubs.disambiguator.v1.network_pb2 import Authorship, Paper
from peerlode_core.stubs.events.v1.profile_pb2 import Profile
from peerlode_disambiguator import profiles, store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity import matching
from peerlode_disambiguator.identity.names import Name, in_reading_order

_CURRENT = sa.and_(t.records.c.paper_id == t.papers.c.id, t.records.c.is_current)
_SUMMARIES = (
    sa.select(t.papers.c.id, t.records.c.source_id, t.papers.c.title, t.papers.c.year, t.venues.c.name)
    .join(t.records, _CURRENT)
    .outerjoin(t.venues, t.venues.c.id == t.papers.c.venue_id)
)
_VENUES = sa.select(
    t.venues.c.id,
    t.venues.c.name,
    sa.select(sa.func.count()).where(t.papers.c.venue_id == t.venues.c.id).scalar_subquery(),
)


def people(connection: sa.Connection, numbers: Iterable[int]) -> dict[int, PersonSummary]:
    return {number: profiles.summary(profile) for number, profile in store.profiles(connection, numbers).items()}


def people_named(connection: sa.Connection, name: Name) -> list[int]:
    """Those with most papers first. One word is a family name. A hidden name finds nobody."""
    family = sa.select(t.name_keys.c.name_id).where(t.name_keys.c.key.between(f"{name.last} ", f"{name.last}!"))
    spellings = set(store.names_matching(connection, [name]) if name.given else connection.scalars(family))
    query = sa.select(t.mentions.c.person_id).distinct().where(t.mentions.c.person_id.is_not(None))
    holders = {row.person_id for row in rows_in(connection, query, t.mentions.c.name_id, spellings)}
    found = store.profiles(connection, holders | store.renamed_to(connection, spellings))

    def fits(profile: Profile) -> bool:
        shown = [store.parsed(printed) for printed in (profile.name, *profile.other_names)]
        if not name.given:
            return any(reading.family == name.last for other in shown for reading in matching.readings(other))
        spelt_out = [other for other in shown if len(other.first) > 1]  # John Smith, once "J. Smith", is not Jane
        return any(matching.match(name, other) is not None for other in spelt_out or shown)

    return sorted((n for n in found if fits(found[n])), key=lambda n: (-len(found[n].paper_ids), n))


def paper_summaries(connection: sa.Connection, numbers: Iterable[int]) -> dict[int, PaperSummary]:
    return {
        number: PaperSummary(id=ids.PAPER.format(number), source_id=source_id, title=title, year=year, venue=venue)
        for number, source_id, title, year, venue in rows_in(connection, _SUMMARIES, t.papers.c.id, numbers)
    }


def venues(connection: sa.Connection, numbers: Iterable[int]) -> dict[int, Venue]:
    rows = rows_in(connection, _VENUES, t.venues.c.id, numbers)
    return {number: Venue(id=ids.VENUE.format(number), name=name, paper_count=count) for number, name, count in rows}


def papers(connection: sa.Connection, numbers: Collection[int]) -> list[Paper]:
    query = sa.select(t.papers, t.venues.c.name).outerjoin(t.venues, t.venues.c.id == t.papers.c.venue_id)
    found = {
        row.id: Paper(
            id=ids.PAPER.format(row.id),
            title=row.title,
            abstract=row.abstract,
            year=row.year,
            venue=row.name,
            venue_id=ids.VENUE.format(row.venue_id) if row.venue_id else "",
            doi=row.doi,
        )
        for row in rows_in(connection, query, t.papers.c.id, numbers)
    }
    origins = sa.select(t.records.c.paper_id, t.records.c.source, t.records.c.source_id).where(t.records.c.is_current)
    for paper, source, value in rows_in(connection, origins, t.records.c.paper_id, numbers):
        found[paper].source_ids.extend([SourceId(source=source, value=value)] if value else [])
    for paper, cited in rows_in(connection, store.CITED, t.citations.c.paper_id, numbers):
        found[paper].references.append(ids.PAPER.format(cited))
    mentions = list(rows_in(connection, store.MENTIONS.order_by(t.mentions.c.position), t.mentions.c.paper_id, numbers))
    known = store.profiles(connection, filter(None, (row.person_id for row in mentions)))
    # An author who is not identified yet is left out, since the name may turn out to be a hidden one.
    for row in (row for row in mentions if row.person_id):
        profile, name = known[row.person_id], in_reading_order(row.printed)
        shown = name if name in profile.other_names else profile.name
        author = Authorship(position=row.position, person_id=profile.id, name=shown, affiliation=row.affiliation)
        found[row.paper_id].authors.append(author)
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
    return [
        Correction(
            id=ids.CORRECTION.format(row.id),
            kind=row.kind,
            person_id=ids.PERSON.format(row.person_id),
            other_id=ids.PERSON.format(row.other_id) if row.other_id else "",
            paper_ids=moved[row.id],
            created_at=row.created_at,
            undone_at=row.undone_at,
        )
        for row in rows
    ]
