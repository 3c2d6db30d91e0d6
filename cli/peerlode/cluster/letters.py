"""Dead letters, for the operator. An event's own copy stays in its consumer's inbox until it is replayed."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from google.protobuf.message import Message

from peerlode.cluster import logs
from peerlode_core import events, ids
from peerlode_core.database import Database
from peerlode_core.kafka import dead_letters
from peerlode_core.kafka.broker import Broker
from peerlode_core.settings import Settings
from peerlode_core.stubs.events.v1.internal_pb2 import NetworkChanged, PapersExtracted
from peerlode_disambiguator import publishing, tables

COLUMNS = "time", "stream", "consumer", "position", "failure"


def listed(settings: Settings) -> Iterator[dict[str, Any]]:
    """The events that wait to be replayed, and then the stray messages that the topic still has."""
    with logs.stores(settings) as found:
        for name, database in found.items():
            with database.read() as connection:
                for dead in (dead for log in logs.inboxes(name, database) for dead in log.dead(connection)):
                    yield dict(zip(COLUMNS, (dead.time, dead.stream, name, dead.position, dead.failure), strict=True))
    for record in dead_letters.read(Broker(settings)):
        if (facts := {name: value.decode() for name, value in record.headers}).get("position") == "0":
            time = datetime.fromtimestamp(record.timestamp / 1000, UTC).isoformat(timespec="milliseconds")
            yield {name: facts.get(name) for name in COLUMNS} | {"time": time.replace("+00:00", "Z"), "position": None}


def clear(settings: Settings, replays: bool) -> int:
    """Returns how many events there were."""
    count = 0
    with logs.stores(settings) as found:
        for name, database in found.items():
            for log in logs.inboxes(name, database):
                with database.read() as connection:
                    waiting = {dead.position: log.original(connection, dead.position) for dead in log.dead(connection)}
                for position, event in waiting.items():
                    if replays:
                        _publish_again(found, event)
                    log.forget(position)
                count += len(waiting)
    return count


def _publish_again(found: dict[str, Database], event: Message) -> None:
    """As a new event, which must not undo what has happened since."""
    if isinstance(event, NetworkChanged):
        with found["disambiguator"].write() as connection:
            publishing.publish_papers(connection, {paper.id for paper in event.papers})
        return
    if isinstance(event, PapersExtracted):
        that = tables.imports.c.id == ids.IMPORT.parse(event.import_id)
        with found["disambiguator"].read() as connection:
            if connection.scalar(sa.select(tables.imports.c.undone).where(that)):
                return
        event.last = event.drained = True
    with found["extractor" if isinstance(event, PapersExtracted) else "topic_model"].write() as connection:
        events.publish(connection, event)
