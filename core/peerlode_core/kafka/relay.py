"""Copies a service's outbox to Kafka. An event stays in the outbox until every consumer group has applied it."""

import time
from collections.abc import Sequence
from contextlib import ExitStack

import sqlalchemy as sa
from kafka import OffsetSpec, TopicPartition

from peerlode_core.database import Database
from peerlode_core.kafka import framing
from peerlode_core.kafka.broker import Broker, Headers, Lasting, send_all
from peerlode_core.storage import counter, outbox, set_counter
from peerlode_core.telemetry import hooks

RELAYED = "relayed"  # the last position that Kafka has
EVENTS_A_STEP = 16
CHECK_SECONDS = 0.2


class Relay:
    def __init__(self, database: Database, broker: Broker, stream: str, groups: Sequence[str]) -> None:
        self._database, self._broker, self._groups = database, broker, [broker.named(group) for group in groups]
        self._partition, self._checked = TopicPartition(broker.named(stream), 0), 0.0
        self._producer, self._admin = Lasting(broker, broker.producer), Lasting(broker, broker.admin)
        self.applied = [0] * len(groups)  # each group's position, as last seen

    def is_pending(self) -> bool:
        with self._database.read() as connection:
            return connection.scalar(sa.select(outbox.c.position).limit(1)) is not None

    def step(self) -> None:
        with self._database.read() as connection:
            epoch, relayed = counter(connection, framing.EPOCH), counter(connection, RELAYED)
            unsent = sa.select(outbox).where(outbox.c.position > relayed).order_by(outbox.c.position)
            rows = connection.execute(unsent.limit(EVENTS_A_STEP)).all()
        if rows:
            with ExitStack() as spans, self._producer.used() as producer:
                topic, parts = self._partition.topic, list[tuple[None, bytes, Headers]]()
                for row in rows:
                    trail = hooks.sending(spans, row.trail, topic, row.position)
                    parts += framing.messages(epoch, row.position, row.payload, trail)
                send_all(producer, topic, parts)
            with self._database.write() as connection:
                set_counter(connection, RELAYED, rows[-1].position)
        elif time.monotonic() > self._checked + CHECK_SECONDS:
            began = time.monotonic()
            self._settle(epoch, relayed)
            self._checked = time.monotonic() + min(time.monotonic() - began, 1)
        else:
            time.sleep(CHECK_SECONDS / 2)

    def rest(self) -> None:
        """There is nothing to give back."""

    def _settle(self, epoch: int, relayed: int) -> None:
        """Expires what is applied, and sends again what a group lacks though it has read all that Kafka has."""
        applied, lost = [], []
        with self._admin.used() as admin:
            first, end = (
                admin.list_partition_offsets({self._partition: spec})[self._partition].offset
                for spec in (OffsetSpec.EARLIEST, OffsetSpec.LATEST)
            )
            for group in self._groups:
                commit = admin.list_group_offsets({group: None})[group].get(self._partition)
                applied.append(framing.acknowledged(epoch, commit.metadata) if commit else 0)
                if max(commit.offset if commit else 0, first) >= end and applied[-1] < relayed:
                    lost.append(applied[-1])
        self.applied = applied
        with self._database.read() as connection:
            oldest = connection.scalar(sa.select(sa.func.min(outbox.c.position))) or 0
        if lost or oldest <= min(applied):
            with self._database.write() as connection:
                connection.execute(sa.delete(outbox).where(outbox.c.position <= min(applied)))
                set_counter(connection, RELAYED, min(lost, default=relayed))
