"""What the replaced database and the profile topic know. Either may be ahead of a backup, or of another network."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

import sqlalchemy as sa

from peerlode_core import ids
from peerlode_core.cloudevents import TOMBSTONE
from peerlode_core.kafka.broker import Broker
from peerlode_core.kafka.topics import PROFILES
from peerlode_core.storage import counter
from peerlode_core.stubs.events.v1.profile_pb2 import Profile, ProfileChanged
from peerlode_disambiguator import publishing, store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.feed import topic
from peerlode_disambiguator.feed.messages import event_of, partition_of

# The counters behind numbers that the public has seen.
NUMBERED = "persons", "papers", "venues", "corrections", "exclusions", publishing.EVENTS
LIVING, ERASED = ("created", "updated", "split"), ("erased", TOMBSTONE)


class Seen(NamedTuple):
    """A person's latest event."""

    version: int
    change: str
    payload: bytes
    position: int | None  # in the change feed

    @property
    def event(self) -> ProfileChanged:
        return ProfileChanged.FromString(self.payload)


class Hiding(NamedTuple):
    profile: Profile
    hidden_names: list[str]


@dataclass
class Witness:
    people: dict[int, Seen] = field(default_factory=dict)
    counters: dict[str, int] = field(default_factory=dict)
    erasures: set[bytes] = field(default_factory=set)
    hidings: list[Hiding] = field(default_factory=list)
    filled: topic.Topic | None = None


def latest_events(connection: sa.Connection) -> dict[int, Seen]:
    found, query = {}, sa.select(t.profile_events).order_by(t.profile_events.c.id)
    for row in connection.execute(query.execution_options(yield_per=10_000)):
        event = ProfileChanged.FromString(row.payload)
        found[row.person_id] = Seen(event.version, event.change, row.payload, row.id)
    return found


def newest_of(witnesses: Iterable[Witness]) -> dict[int, Seen]:
    found: dict[int, Seen] = {}
    for witness in witnesses:
        found |= {n: seen for n, seen in witness.people.items() if n not in found or seen.version > found[n].version}
    return found


def of_database(connection: sa.Connection) -> Witness:
    renames = sa.select(t.corrections).where(store.IN_FORCE, t.corrections.c.name_id.is_not(None))
    hiding = [row for row in connection.execute(renames) if row.hidden_names]
    living = store.survivors(connection, (row.person_id for row in hiding))
    profiles = store.profiles(connection, living.values())
    return Witness(
        latest_events(connection),
        {name: counter(connection, name) for name in NUMBERED},
        set(connection.scalars(sa.select(t.erasures.c.hash))),
        [Hiding(profiles[living[row.person_id]], row.hidden_names) for row in hiding if row.person_id in living],
    )


def of_topic(broker: Broker) -> Witness:
    name, people, places, papers = broker.named(PROFILES), dict[int, Seen](), dict[int, int](), 0
    with broker.explained():
        with closing(broker.admin()) as admin:
            found = topic.described(admin, name)
        for record in broker.records(name) if found else ():
            if event := event_of(record):
                person = ids.PERSON.parse(event.person_id) or 0
                if person not in people or event.version > people[person].version:
                    people[person] = Seen(event.version, event.change, event.SerializeToString(), None)
                    places[person] = record.partition
                papers = max([papers, *(ids.PAPER.parse(paper) or 0 for paper in event.profile.paper_ids[-1:])])
    if not (found and people):
        return Witness()
    fitting = (n for n in range(found.partitions, 0, -1) if all(partition_of(p, n) == at for p, at in places.items()))
    in_use = found._replace(partitions=next(fitting, found.partitions))
    return Witness(people, {"persons": max(people), "papers": papers}, filled=in_use)
