"""Takes a person out of the network. Their papers stay, with an empty place in the author list."""

from typing import Any

import sqlalchemy as sa

from peerlode_core.database import delete_in, rows_in, update_all
from peerlode_core.jobs import now
from peerlode_core.stubs.common.v1.common_pb2 import Record
from peerlode_core.stubs.events.v1.profile_pb2 import ProfileChanged
from peerlode_disambiguator import corrections, erasures, ingest, publishing, store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity import matching
from peerlode_disambiguator.identity.commonness import Commonness
from peerlode_disambiguator.identity.feedback import Kind
from peerlode_disambiguator.identity.names import Name, in_reading_order

UNCOMMON = 9.0  # as `Commonness.surprise` measures


def erase(connection: sa.Connection, person: int, commonness: Commonness) -> int:
    """Nothing else may be stale. Returns the correction that records it."""
    own, all_ids = corrections.mentions_of(connection, person), store.with_absorbed(connection, [person]).keys()
    profile = store.profiles(connection, [person])[person]
    names = {store.parsed(printed) for printed in (profile.name, *(row.printed for row in own))}
    by_name_alone = all(commonness.surprise(name.first, name.last) >= UNCOMMON for name in names if len(name.first) > 1)
    _blank_records(connection, own, names, by_name_alone and not _has_namesake(connection, person, names), commonness)

    # Deriving the papers again has dropped the person's mentions, which now go for good.
    dropped = sa.select(t.mentions, t.names.c.printed).join(t.names, t.names.c.id == t.mentions.c.name_id)
    dropped = dropped.where(t.mentions.c.position.is_(None))
    on_their_papers = rows_in(connection, dropped, t.mentions.c.paper_id, (row.paper_id for row in own))
    gone = [row for row in on_their_papers if _is_one_of(row.printed, names)]
    delete_in(connection, t.mentions.c.id, [row.id for row in gone])
    delete_in(connection, t.corrected_mentions.c.mention_id, [row.id for row in gone])
    theirs = t.corrections.c.person_id.in_(all_ids)
    taken = set(
        connection.scalars(sa.select(t.corrections.c.name_id).where(theirs, t.corrections.c.name_id.is_not(None)))
    )
    connection.execute(sa.update(t.corrections).where(theirs).values(name_id=None, hidden_names=sa.null()))
    _forget_names(connection, taken | {row.name_id for row in gone})
    delete_in(connection, t.name_methods.c.key, {name.key for name in names})
    for column in t.doubts.c.person_id, t.doubts.c.other_id, t.profile_events.c.person_id:
        delete_in(connection, column, all_ids)
    publishing.purge_history(connection, (text for row in own for text in (in_reading_order(row.printed), row.orcid)))

    versions = {row.id: row.version for row in rows_in(connection, sa.select(t.persons), t.persons.c.id, all_ids)}
    for step, change in enumerate(("erased", "tombstone"), 1):
        events = {
            number: ProfileChanged(version=version + step, change=change, time=now())
            for number, version in versions.items()
        }
        publishing.record(connection, events)
    publishing.publish_papers(connection, {row.paper_id for row in own})
    for table in t.stale_names, t.stale_papers, t.stale_persons:  # the co-authors are who they were
        connection.execute(sa.delete(table))
    return corrections.log(connection, Kind.ERASE, person)


def _blank_records(
    connection: sa.Connection, own: list[Any], names: set[Name], by_name_alone: bool, commonness: Commonness
) -> None:
    positions = {row.paper_id: row.position for row in own}
    rows = list(rows_in(connection, sa.select(t.records), t.records.c.paper_id, positions))
    records = {row.id: Record.FromString(row.payload) for row in rows}
    current = [row for row in rows if row.is_current]
    erasures.remember(
        connection, [(row.source, records[row.id], positions[row.paper_id]) for row in current], by_name_alone
    )
    for row in rows:
        for position, author in enumerate(records[row.id].authors):
            if position == positions[row.paper_id] if row.is_current else _is_one_of(author.name, names):
                author.Clear()
    update_all(
        connection, t.records, ({"target": number, "payload": r.SerializeToString()} for number, r in records.items())
    )
    ingest.derive(connection, [(row.paper_id, row.source, records[row.id]) for row in current], commonness)


def _is_one_of(printed: str, names: set[Name]) -> bool:
    return any(matching.match(name, store.parsed(printed)) is not None for name in names)


def _has_namesake(connection: sa.Connection, person: int, names: set[Name]) -> bool:
    keys = {name.key for name in names}
    same = [number for number, name in store.names_matching(connection, names).items() if name.key in keys]
    query = sa.select(t.mentions.c.id).where(t.mentions.c.person_id != person)
    return any(rows_in(connection, query, t.mentions.c.name_id, same))


def _forget_names(connection: sa.Connection, name_ids: set[int]) -> None:
    for column in t.mentions.c.name_id, t.corrections.c.name_id:
        name_ids -= {row[0] for row in rows_in(connection, sa.select(column), column, name_ids)}
    delete_in(connection, t.name_keys.c.name_id, name_ids)
    delete_in(connection, t.names.c.id, name_ids)
