"""Copies a topic to a service's inbox, where every replica sees it. Offsets are committed once events are applied."""

import logging
from collections import deque
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from google.protobuf.message import DecodeError
from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition

from peerlode_core.database import Database
from peerlode_core.kafka import dead_letters, framing
from peerlode_core.kafka.broker import WAIT_SECONDS, Broker, Lasting
from peerlode_core.kafka.inbox import InboxLog
from peerlode_core.storage import counter
from peerlode_core.telemetry import hooks

POLL_MS = 200
_log = logging.getLogger(__name__)


class Receiver:
    """The lease, not a rebalance, says which replica reads the one partition. The group keeps the offset."""

    def __init__(
        self, database: Database, broker: Broker, log: InboxLog[Any], service: str, applied: Callable[[], int]
    ) -> None:
        self._database, self._broker, self._log, self._service, self._applied = database, broker, log, service, applied
        self._partition, self._consumer = TopicPartition(broker.named(log.stream), 0), Lasting(broker, self._connected)
        self._unapplied: deque[tuple[int, int]] = deque()  # the offset to commit once a position is applied
        self._parts: dict[tuple[int, int], bytes] = {}
        self.on_arrival: Callable[[], None] = lambda: None

    def step(self) -> None:
        with self._consumer.used() as consumer:
            if records := consumer.poll(POLL_MS, max_records=32).get(self._partition):
                self._take(records)
            if self._unapplied:
                self._commit(consumer)

    def rest(self) -> None:
        """There is nothing to give back."""

    def _connected(self) -> KafkaConsumer:
        self._unapplied.clear()
        consumer = self._broker.consumer(group_of(self._service, self._log.stream))
        consumer.assign([self._partition])
        return consumer

    def _take(self, records: list[Any]) -> None:
        """A repeat is dropped. So is an event that comes after a gap, or in part: the relay then sends it again."""
        applied, strays = self._applied(), []
        with self._database.write() as connection:
            epoch, last = counter(connection, framing.EPOCH), max(self._log.last_in(connection), applied)
            for record in records:
                frame = framing.frame_of(record.headers)
                if not frame:
                    strays.append(record)
                elif frame.epoch == epoch and frame.position == last + 1:
                    try:
                        last += self._assemble(connection, frame, record.value or b"")
                    except DecodeError:
                        strays.append(record)
                self._unapplied.append((record.offset + 1, last))
        for record in strays:
            _log.error("%s has a message that is not an event, at offset %d.", record.topic, record.offset)
            dead_letters.send(self._broker, self._log.stream, self._service, "It is not an event.", record.value or b"")
        self.on_arrival()

    def _assemble(self, connection: sa.Connection, frame: framing.Frame, value: bytes) -> bool:
        self._parts[frame.position, frame.part] = value
        keys = [(frame.position, part) for part in range(min(frame.parts, len(self._parts) + 1))]
        if not all(key in self._parts for key in keys):
            return False
        parts, self._parts = self._parts, {}
        trail = hooks.received(frame.trail, self._partition.topic, frame.position)
        self._log.add(connection, frame.position, b"".join(parts[key] for key in keys), trail)
        return True

    def _commit(self, consumer: KafkaConsumer) -> None:
        applied, offset = self._applied(), None
        while self._unapplied and self._unapplied[0][1] <= applied:
            offset = self._unapplied.popleft()[0]
        if offset is None:
            return
        with self._database.write() as connection:
            self._log.expire(connection, applied)
            note = framing.acknowledgement(counter(connection, framing.EPOCH), applied)
        consumer.commit({self._partition: OffsetAndMetadata(offset, note, -1)}, WAIT_SECONDS * 1000)


def group_of(service: str, stream: str) -> str:
    return f"{service}.{stream}"
