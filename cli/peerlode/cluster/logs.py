"""Sets up the schemas and topics, and the numbering of the internal logs."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from google.protobuf.message import Message

from peerlode import databases
from peerlode.wiring import SERVICES, STREAMS
from peerlode_core.database import Database
from peerlode_core.kafka import topics
from peerlode_core.kafka.broker import Broker
from peerlode_core.kafka.framing import EPOCH
from peerlode_core.kafka.inbox import InboxLog
from peerlode_core.kafka.relay import RELAYED
from peerlode_core.settings import Settings
from peerlode_core.storage import counter, set_counter


@contextmanager
def stores(settings: Settings, migrates: bool = False) -> Iterator[dict[str, Database]]:
    """The five services' databases."""
    with ExitStack() as stack:
        yield {name: stack.enter_context(databases.in_cluster(settings, name, migrates)) for name in SERVICES}


def prepare(settings: Settings) -> list[str]:
    """Safe to repeat. Returns the topics that it made."""
    made = topics.prepare(Broker(settings), [stream.name for stream in STREAMS])
    with databases.in_cluster(settings, "gateway", migrates=True), stores(settings, migrates=True) as found:
        if len(epochs := set(map(_epoch, found.values()))) > 1 or not epochs.pop():
            start_afresh(found)
    return made


def start_afresh(found: dict[str, Database]) -> None:
    """Makes the services ignore what Kafka has now, and send again what their outboxes have."""
    epoch = 1 + secrets.randbits(62)
    for name, database in found.items():
        with database.write() as connection:
            set_counter(connection, EPOCH, epoch)
            set_counter(connection, RELAYED, 0)
            for log in inboxes(name, database):
                log.clear(connection)


def inboxes(name: str, database: Database) -> list[InboxLog[Message]]:
    return [InboxLog(database, stream.name, stream.kind) for stream in STREAMS if name in stream.consumers]


def _epoch(database: Database) -> int:
    with database.read() as connection:
        return counter(connection, EPOCH)
