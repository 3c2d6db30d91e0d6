"""Tells the world what changed: one public event for each person, and batches of papers for the other services."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from itertools import chain, pairwise
from typing import Any

import sqlalchemy as sa

from peerlode_core import events, ids
from peerlode_core.database import batches, delete_in, insert_all, replace_all, rows_in
from peerlode_core.jobs import now
from peerlode_core.storage import counter, set_counter, take_numbers
from peerlode_core.stubs.events.v1.internal_pb2 import NetworkChanged, NetworkPaper
from peerlode_core.stubs.events.v1.profile_pb2 import Profile, ProfileChanged
from peerlode_disambiguator import directory, store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity.continuity import Succession
from peerlode_disambiguator.profiles import changed_fields

EVENTS = "profile_events"  # the counter that numbers them
PURGED = "purged"  # a counter: when names were last taken out of the history, in Unix time
_UNFINISHED = "unfinished"  # a counter: 1 while the other services have been promised more papers
HISTORY = timedelta(days=30)  # after which only a person's latest event is kept


def publish_people(connection: sa.Connection, profiles: Mapping[int, Profile | None], succession: Succession) -> None:
    """A person who has no mention left has None. No change, no event."""
    stored = {row.id: row for row in rows_in(connection, sa.select(t.persons), t.persons.c.id, profiles)}
    changes, time = {}, now()
    # The living come first, so that a consumer already knows the survivor that a merge names.
    for person in sorted(profiles, key=lambda person: (profiles[person] is None, person in stored, person)):
        old, profile = stored.get(person), profiles[person]
        before = Profile.FromString(old.profile) if old and old.profile else None
        if before == profile:
            continue
        event = ProfileChanged(version=old.version + 1 if old else 1, time=time, profile=profile)
        if profile is not None:
            event.changed_fields.extend(changed_fields(before or Profile(), profile))
            event.split_into.extend(map(ids.PERSON.format, succession.split_into.get(person, ())))
            event.change = "created" if before is None else "split" if event.split_into else "updated"
        elif person in succession.merged_into:
            event.change, event.merged_into = "merged", ids.PERSON.format(succession.merged_into[person])
        else:
            event.change = "removed"
        changes[person] = event
    _expire(connection, changes.keys() & stored.keys())
    removed = [person for person, event in changes.items() if event.change == "removed"]
    delete_in(connection, t.profile_events.c.person_id, removed)  # there is nobody left to erase them by
    record(connection, changes)


def record(connection: sa.Connection, changes: Mapping[int, ProfileChanged]) -> None:
    """Stores each person's new state with its event."""
    people, feed = list[dict[str, Any]](), []
    for (person, event), position in zip(changes.items(), take_numbers(connection, EVENTS, len(changes)), strict=True):
        event.person_id = ids.PERSON.format(person)
        profile = event.profile.SerializeToString() if event.HasField("profile") else None
        people.append(
            {
                "id": person,
                "version": event.version,
                "merged_into": ids.PERSON.parse(event.merged_into),
                "profile": profile,
            }
        )
        feed.append({"id": position, "person_id": person, "time": event.time, "payload": event.SerializeToString()})
    living = {person: event.profile for person, event in changes.items() if event.HasField("profile")}
    directory.update(connection, store.profiles(connection, changes), living)
    replace_all(connection, t.persons, people)
    insert_all(connection, t.profile_events, feed)


def publish_papers(connection: sa.Connection, papers: Iterable[int], unfinished: bool = False) -> None:
    """After an `unfinished` call, the next one that is not sends an event, even if it has no papers."""
    found = events.by_size(_network_papers(connection, papers), NetworkPaper.ByteSize)
    if counter(connection, _UNFINISHED) and not unfinished:
        found = chain(found, [[]])
    for batch, following in pairwise(chain(found, [None])):
        events.publish(connection, NetworkChanged(papers=batch, unfinished=unfinished or following is not None))
    set_counter(connection, _UNFINISHED, int(unfinished))


def purge_history(connection: sa.Connection, texts: Iterable[str]) -> None:
    """Deletes the superseded events that hold any of the texts, whoever they are about."""
    wanted, later = {text.encode() for text in texts if text}, t.profile_events.alias()
    superseded = sa.exists().where(
        later.c.person_id == t.profile_events.c.person_id, later.c.id > t.profile_events.c.id
    )
    rows = connection.execute(sa.select(t.profile_events.c.id, t.profile_events.c.payload).where(superseded))
    delete_in(
        connection, t.profile_events.c.id, [row.id for row in rows if any(text in row.payload for text in wanted)]
    )
    set_counter(connection, PURGED, int(datetime.now(UTC).timestamp()))


def _expire(connection: sa.Connection, superseded: Iterable[int]) -> None:
    old = t.profile_events.c.time < (datetime.now(UTC) - HISTORY).isoformat()
    for batch in batches(superseded, 10_000):
        connection.execute(sa.delete(t.profile_events).where(t.profile_events.c.person_id.in_(batch), old))


def _network_papers(connection: sa.Connection, papers: Iterable[int]) -> Iterator[NetworkPaper]:
    """Organisations are left out of the authors: nobody could ask one to review."""
    authors = sa.select(t.mentions.c.paper_id, t.mentions.c.person_id, t.names.c.printed)
    authors = authors.join(t.names, t.names.c.id == t.mentions.c.name_id).where(t.mentions.c.person_id.is_not(None))
    facts = sa.select(t.papers.c.id, t.papers.c.title, t.papers.c.abstract, t.papers.c.year, t.venues.c.main_id)
    facts = facts.outerjoin(t.venues, t.venues.c.id == t.papers.c.venue_id)
    for batch in batches(sorted(papers), 5_000):
        teams = defaultdict(list)
        for paper, person, printed in rows_in(
            connection, authors.order_by(t.mentions.c.position), t.mentions.c.paper_id, batch
        ):
            if not store.parsed(printed).is_organisation:
                teams[paper].append(person)
        found, cited = list(rows_in(connection, facts, t.papers.c.id, batch)), store.references(connection, batch)
        for paper, title, abstract, year, venue in found:
            fields = {"title": title, "abstract": abstract, "year": year, "venue": venue}
            yield NetworkPaper(id=paper, **fields, authors=teams[paper], references=cited.get(paper))
        yield from (NetworkPaper(id=paper, removed=True) for paper in sorted(set(batch) - {row.id for row in found}))
