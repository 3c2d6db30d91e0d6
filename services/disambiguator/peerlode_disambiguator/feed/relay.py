"""Copies the profile events from their table to the topic: at least once, and in order for each person."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from peerlode_core.background import Background
from peerlode_core.database import Database
from peerlode_core.errors import UnavailableError
from peerlode_core.kafka.broker import Broker, Lasting, send_all
from peerlode_core.kafka.topics import PROFILES
from peerlode_core.settings import Settings
from peerlode_core.storage import counter, set_counter
from peerlode_core.stubs.events.v1.profile_pb2 import ProfileChanged
from peerlode_core.worker import Worker
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.feed import topic
from peerlode_disambiguator.feed.messages import message_of, partition_of
from peerlode_disambiguator.feed.topic import IDENTITY, PARTITIONS, SENT
from peerlode_disambiguator.publishing import HISTORY, PURGED

EVENTS_A_STEP = 5_000
MOST_IN_THREAD = 1_000  # more would hold the serving process's GIL for too long
CHECK_SECONDS = 5
REPEAT_SECONDS = 3600
_EVENTS = sa.select(t.profile_events).limit(EVENTS_A_STEP)


class Feed:
    """`background` and `worker` belong in the replica that holds the lease."""

    def __init__(self, settings: Settings, folder: Path, database: Database) -> None:
        self._database, self._relay = database, Relay(settings, database)
        self.worker = Worker(folder / "feed-lease", f"{__name__}:Relay", settings, database)
        self.background = Background("profile topic", lambda: self.waiting() > 0, self)

    def waiting(self) -> int:
        with self._database.read() as connection:
            return topic.unsent(connection)

    def step(self) -> None:
        (self.worker if self.waiting() > MOST_IN_THREAD else self._relay).step()

    def rest(self) -> None:
        self.worker.rest()
        self._relay.rest()

    def close(self) -> None:
        self.worker.close()
        self._relay.close()


class Relay:
    def __init__(self, settings: Settings, database: Database) -> None:
        broker = Broker(settings)
        self._database, self._topic = database, broker.named(PROFILES)
        self._admin, self._producer = Lasting(broker, broker.admin), Lasting(broker, broker.producer)
        self._check_at, self._repeated_at = 0.0, time.monotonic()

    def step(self) -> None:
        self._check_topic()
        with self._database.read() as connection:
            sent, partitions = counter(connection, SENT), counter(connection, PARTITIONS)
            rows = connection.execute(_EVENTS.where(t.profile_events.c.id > sent).order_by(t.profile_events.c.id)).all()
        if rows:
            self._send(rows, partitions, sent, rows[-1].id)

    def rest(self) -> None:
        self._check_topic()
        if time.monotonic() > self._repeated_at + REPEAT_SECONDS:
            self._prompt_compaction()
            self._repeated_at = time.monotonic()

    def close(self) -> None:
        self._admin.close()
        self._producer.close()

    def _check_topic(self) -> None:
        """Another topic gets the whole table, which holds everyone's latest event."""
        if time.monotonic() < self._check_at:
            return
        with self._admin.used() as admin:
            found = topic.described(admin, self._topic)
        if not found:
            raise UnavailableError(f"Kafka has no topic {self._topic}. Run `peerlode migrate`.")
        with self._database.read() as connection:
            is_known = counter(connection, IDENTITY) == found.identity
        if not is_known:
            self._producer.close()  # it knows the former topic's partitions
            with self._database.write() as connection:
                topic.adopt(connection, found, sent=0)
        with self._producer.used() as producer:
            producer.partitions_for(self._topic)  # so that the next event need not wait for a connection
        self._check_at = time.monotonic() + CHECK_SECONDS

    def _prompt_compaction(self) -> None:
        """A broker compacts no partition's newest segment, and closes that only when a message arrives.

        So that a quiet topic lets go of an erased or hidden name, each partition's last event is repeated.
        """
        with self._database.read() as connection:
            sent, purged, partitions = (counter(connection, name) for name in (SENT, PURGED, PARTITIONS))
            if time.time() > purged + 2 * HISTORY.total_seconds():
                return
            newest = _EVENTS.where(t.profile_events.c.id <= sent).order_by(t.profile_events.c.id.desc())
            rows = connection.execute(newest).all()
        last = {partition_of(row.person_id, partitions): row for row in reversed(rows)}
        self._send(last.values(), partitions, sent, sent)

    def _send(self, rows: Iterable[Any], partitions: int, sent: int, reached: int) -> None:
        check_at, self._check_at = self._check_at, 0  # if this fails, the topic may be another
        messages = (
            (*message_of(ProfileChanged.FromString(row.payload)), partition_of(row.person_id, partitions))
            for row in rows
        )
        with self._producer.used() as producer:
            send_all(producer, self._topic, messages)
        self._check_at = check_at
        with self._database.write() as connection:
            # If another replica has sent meanwhile, these events may have landed after newer ones: send those again.
            stored = counter(connection, SENT)
            set_counter(connection, SENT, reached if stored == sent else min(stored, reached))
