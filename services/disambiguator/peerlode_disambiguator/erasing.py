"""Takes a person out of the network. Their papers stay, with an empty place in the author list."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from peerlode_core.database import delete_in, rows_in
from peerlode_core.jobs import now
from peerlode_core.stubs.common.v1.common_pb2 import Record
from peerlode_core.stubs.events.v1.profile_pb2 import ProfileChanged
from peerlode_disambiguator import corrections, deriving, erasures, listings, publishing, records, spellings, store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.facts import forgetting
from peerlode_disambiguator.identity import matching
from peerlode_disambiguator.identity.commonness import Commonness
from peerlode_disambiguator.identity.feedback import Kind
from peerlode_disambiguator.identity.names import Name, in_reading_order, parsed
from peerlode_disambiguator.linkage.sources import ORCID
from peerlode_disambiguator.roster import members

UNCOMMON = 9.0  # as `Commonness.surprise` measures
_EVERY_MENTION = sa.select(t.mentions, t.names.c.printed).join(t.names, t.names.c.id == t.mentions.c.name_id)


def erase(connection: sa.Connection, person: int, commonness: Commonness) -> int:
    """Nothing else may be stale. Returns the correction that records it."""
    members.forget(connection, person)
    own = list(rows_in(connection, _EVERY_MENTION, t.mentions.c.person_id, [person]))
    all_ids = store.with_absorbed(connection, [person]).keys()
    own += rows_in(connection, _EVERY_MENTION, t.mentions.c.same_as, [row.id for row in own])
    dormant = _EVERY_MENTION.where(t.mentions.c.place.is_(None))
    gone = own + list(rows_in(connection, dormant, t.mentions.c.former_person_id, all_ids))
    profile = store.profiles(connection, [person])[person]
    names = {parsed(printed) for printed in (profile.name, *(row.printed for row in gone))}
    papers = {row.paper_id for row in own}
    gone += (
        row for row in rows_in(connection, dormant, t.mentions.c.paper_id, papers) if _is_one_of(row.printed, names)
    )

    by_name_alone = all(commonness.surprise(name.first, name.last) >= UNCOMMON for name in names if len(name.first) > 1)
    _blank_records(connection, own, by_name_alone and not _has_namesake(connection, person, names), commonness)
    _blank_versions(connection, {row.record_id for row in gone}, names)
    keys = {*map(listings.key_of, gone), *((ORCID, row.orcid) for row in gone if row.orcid)}
    erasures.remember_listed(connection, listings.erase(connection, keys))
    delete_in(connection, t.mentions.c.id, [row.id for row in gone])
    delete_in(connection, t.corrected_mentions.c.mention_id, [row.id for row in gone])
    theirs = t.corrections.c.person_id.in_(all_ids)
    taken = set(
        connection.scalars(sa.select(t.corrections.c.name_id).where(theirs, t.corrections.c.name_id.is_not(None)))
    )
    connection.execute(sa.update(t.corrections).where(theirs).values(name_id=None, hidden_names=sa.null()))
    spellings.forget(connection, taken | {row.name_id for row in gone})
    delete_in(connection, t.name_methods.c.key, {name.key for name in names})
    for column in t.doubts.c.person_id, t.doubts.c.other_id, t.profile_events.c.person_id:
        delete_in(connection, column, all_ids)
    traces = [text for row in gone for text in (in_reading_order(row.printed), row.orcid)]
    publishing.purge_history(connection, [*traces, *profile.homepages, profile.homepage, profile.photo])
    forgetting.erase(connection, all_ids, {profile.name, *profile.other_names, *(row.printed for row in gone)})

    versions = {row.id: row.version for row in rows_in(connection, sa.select(t.persons), t.persons.c.id, all_ids)}
    for step, change in enumerate(("erased", "tombstone"), 1):
        events = {
            number: ProfileChanged(version=version + step, change=change, time=now())
            for number, version in versions.items()
        }
        publishing.record(connection, events)
    publishing.publish_papers(connection, papers)
    for table in t.stale_names, t.stale_papers, t.stale_persons:  # the co-authors are who they were
        connection.execute(sa.delete(table))
    return corrections.log(connection, Kind.ERASE, person)


def _blank_records(connection: sa.Connection, own: list[Any], by_name_alone: bool, commonness: Commonness) -> None:
    stored = {r.id: r for r in records.load(connection, t.records.c.paper_id, (row.paper_id for row in own))}
    erasures.remember(connection, [(stored[row.record_id], row.place) for row in own], by_name_alone)
    for row in own:
        stored[row.record_id].record.authors[row.place].Clear()
    records.save(connection, stored.values())
    papers = defaultdict(list)
    for record in sorted(stored.values(), key=lambda record: record.rank):
        papers[record.paper].append(record)
    deriving.derive(connection, papers, commonness)


def _blank_versions(connection: sa.Connection, numbers: Collection[int], names: set[Name]) -> None:
    query = sa.select(t.versions).where(t.versions.c.payload.is_not(None))
    for row in rows_in(connection, query, t.versions.c.record_id, numbers):
        record = Record.FromString(row.payload)
        for author in record.authors:
            if _is_one_of(author.name or author.id or author.orcid, names):
                author.Clear()
        that = t.versions.c.record_id == row.record_id, t.versions.c.import_id == row.import_id
        connection.execute(sa.update(t.versions).where(*that).values(payload=record.SerializeToString()))


def _is_one_of(printed: str, names: set[Name]) -> bool:
    return any(matching.match(name, parsed(printed)) is not None for name in names)


def _has_namesake(connection: sa.Connection, person: int, names: set[Name]) -> bool:
    keys = {name.key for name in names}
    same = [number for number, name in store.names_matching(connection, names).items() if name.key in keys]
    query = sa.select(t.mentions.c.id).where(t.mentions.c.person_id != person)
    return any(rows_in(connection, query, t.mentions.c.name_id, same))
