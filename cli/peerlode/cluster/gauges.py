"""Where a replica stands, read from its database whenever Prometheus asks."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

import sqlalchemy as sa
from prometheus_client.core import GaugeMetricFamily

from peerlode.cluster import logs
from peerlode.cluster.replica import Replica
from peerlode_core.database import Database
from peerlode_core.errors import UnavailableError
from peerlode_core.events import last_published
from peerlode_core.kafka.relay import RELAYED
from peerlode_core.kafka.topics import PROFILES
from peerlode_core.storage import counter, outbox

_GAUGES = {
    "lease_held": "Whether this replica does the background work.",
    "database_up": "Whether this replica reaches PostgreSQL.",
    "outbox_unsent_events": "Events that Kafka does not have yet.",
    "outbox_age_seconds": "The age of the oldest event that some consumer has not applied.",
    "consumer_lag_events": "Events that a consumer has not applied. The producer tells, so it may be down.",
    "dead_letters": "Events that are set aside until they are replayed or discarded.",
}
Reading = tuple[str, dict[str, str], float]


class Gauges:
    def __init__(self, name: str, database: Database, replica: Replica) -> None:
        self._name, self._database, self._replica = name, database, replica

    def collect(self) -> Iterable[GaugeMetricFamily]:
        lease = self._replica.lease
        readings: list[Reading] = [("lease_held", {}, lease.is_held), ("database_up", {}, lease.is_connected)]
        if lease.is_held:  # so that a sum over the replicas counts nothing twice
            with suppress(UnavailableError), self._database.read() as connection:
                readings += [*self._of_outbox(connection), *self._of_inboxes(connection)]
        gauges = {name: GaugeMetricFamily(f"peerlode_{name}", meaning) for name, meaning in _GAUGES.items()}
        for name, labels, value in readings:
            gauges[name].add_sample(gauges[name].name, labels, value)
        return gauges.values()

    def _of_inboxes(self, connection: sa.Connection) -> Iterator[Reading]:
        for log in logs.inboxes(self._name, self._database):
            yield "dead_letters", {"stream": log.stream}, len(log.dead(connection))

    def _of_outbox(self, connection: sa.Connection) -> Iterator[Reading]:
        for stream, relay in self._replica.relays.items():
            labels, last = {"stream": stream.name}, last_published(connection)
            first, since = connection.execute(sa.select(*map(sa.func.min, (outbox.c.position, outbox.c.time)))).one()
            expired = first - 1 if first else last  # every consumer has applied those
            yield "outbox_unsent_events", labels, last - max(counter(connection, RELAYED), expired)
            yield "outbox_age_seconds", labels, max(time.time() - since, 0) if since else 0
            for consumer, applied in zip(stream.consumers, relay.applied, strict=True):
                yield "consumer_lag_events", labels | {"consumer": consumer}, last - max(applied, expired)
        if self._name == "disambiguator":
            from peerlode_disambiguator.feed.topic import unsent

            yield "outbox_unsent_events", {"stream": PROFILES}, unsent(connection)
