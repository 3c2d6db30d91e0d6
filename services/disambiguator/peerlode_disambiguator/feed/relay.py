"""Copies the profile events from their table to the topic: at least once, and in order for each person."""

import hashlib
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from kafka.partitioner import murmur2

from peerlode_core import ids
from peerlode_core.background import Background
from peerlode_core.database import Database
from peerlode_core.errors import UnavailableError
from peerlode_core.kafka.broker import WAIT_SECONDS, Broker
from peerlode_core.settings import Settings
from peerlode_core.storage import counter, set_counter
from peerlode_core.stubs.events.v1.profile_pb2 import ProfileChanged
from peerlode_core.worker import Worker
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.feed.messages import TOPIC, message_of
from peerlode_disambiguator.publishing import EVENTS, HISTORY, PURGED

# Counters.
SENT = "feed sent"  # the last event that the topic has
IDENTITY = "feed topic"  # a hash of that topic's name and id
PARTITIONS = "feed partitions"  # how many it had at first; with more, a person's old events would never be compacted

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
        """How many events the topic lacks, at most."""
        with self._database.read() as connection:
            return counter(connection, EVENTS) - counter(connection, SENT)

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
        self._broker, self._database = Broker(settings), database
        self._topic, self._opened, self._check_at = self._broker.named(TOPIC), ExitStack(), 0.0
        self._repeated_at = time.monotonic()

    def step(self) -> None:
        with self._connected():
            with self._database.read() as connection:
                sent, last, partitions = (counter(connection, name) for name in (SENT, EVENTS, PARTITIONS))
                rows = connection.execute(
                    _EVENTS.where(t.profile_events.c.id > sent).order_by(t.profile_events.c.id)
                ).all()
            self._send(rows, partitions, sent, rows[-1].id if len(rows) == EVENTS_A_STEP else last)

    def rest(self) -> None:
        with self._connected():
            self._producer.partitions_for(self._topic)  # so that the next event need not wait for a connection
            if time.monotonic() > self._repeated_at + REPEAT_SECONDS:
                self._prompt_compaction()
                self._repeated_at = time.monotonic()

    def _prompt_compaction(self) -> None:
        """A broker compacts no partition's newest segment, and closes that only when a message arrives.

        So that a quiet topic lets go of an erased or hidden name, each partition's last event is repeated.
        """
        with self._database.read() as connection:
            sent, purged, partitions = (counter(connection, name) for name in (SENT, PURGED, PARTITIONS))
            if time.time() > purged + HISTORY.total_seconds():
                return
            rows = connection.execute(
                _EVENTS.where(t.profile_events.c.id <= sent).order_by(t.profile_events.c.id.desc())
            ).all()
        last = {_partition(row.person_id, partitions): row for row in reversed(rows)}
        self._send(last.values(), partitions, sent, sent)

    def _send(self, rows: Iterable[Any], partitions: int, sent: int, reached: int) -> None:
        futures = []
        for row in rows:
            key, value, headers = message_of(ProfileChanged.FromString(row.payload))
            futures.append(self._producer.send(self._topic, value, key, headers, _partition(row.person_id, partitions)))
        for future in futures:
            future.get(3 * WAIT_SECONDS)
        with self._database.write() as connection:
            # If another replica has sent meanwhile, these events may have landed after newer ones: send those again.
            stored = counter(connection, SENT)
            set_counter(connection, SENT, reached if stored == sent else min(stored, reached))

    def close(self) -> None:
        self._opened.close()
        self._check_at = 0
        for client in "_admin", "_producer":
            vars(self).pop(client, None)

    @cached_property
    def _admin(self) -> Any:
        self._opened.callback((admin := self._broker.admin()).close)
        return admin

    @cached_property
    def _producer(self) -> Any:
        self._opened.callback((producer := self._broker.producer()).close, timeout=0)
        return producer

    @contextmanager
    def _connected(self) -> Iterator[None]:
        """After a failure the clients are dropped, with whatever they still hold."""
        try:
            with self._broker.explained():
                if time.monotonic() > self._check_at:
                    self._check_topic()
                    self._check_at = time.monotonic() + CHECK_SECONDS
                yield
        except Exception:
            self.close()
            raise

    def _check_topic(self) -> None:
        """Another topic gets the whole table, which holds everyone's latest event."""
        (topic,) = self._admin.describe_topics([self._topic])
        if topic["error_code"] or not topic["partitions"]:
            raise UnavailableError(f"Kafka has no topic {self._topic} that peerlode may use. Run `peerlode migrate`.")
        named = f"{self._topic} {topic.get('topic_id')}".encode()
        identity = int.from_bytes(hashlib.blake2b(named, digest_size=7).digest())
        with self._database.read() as connection:
            if counter(connection, IDENTITY) == identity:
                return
        with self._database.write() as connection:
            for name, value in (IDENTITY, identity), (PARTITIONS, len(topic["partitions"])), (SENT, 0):
                set_counter(connection, name, value)


def _partition(person: int, partitions: int) -> int:
    """As Kafka's own clients choose it."""
    return int(murmur2(ids.PERSON.format(person).encode()) & 0x7FFFFFFF) % partitions
