"""The topic of messages that a consumer could not use."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

from peerlode_core.kafka.broker import Broker, send_all
from peerlode_core.kafka.framing import PART_BYTES
from peerlode_core.kafka.topics import DEAD_LETTERS
from peerlode_core.telemetry import metrics


def send(broker: Broker, stream: str, service: str, failure: str, payload: bytes, position: int = 0) -> None:
    """A message that is not an event has no position."""
    facts = {"stream": stream, "consumer": service, "position": position, "failure": failure, "bytes": len(payload)}
    headers = [(name, str(value).encode()) for name, value in facts.items()]
    with broker.explained(), closing(broker.producer()) as producer:
        send_all(producer, broker.named(DEAD_LETTERS), [(None, payload[:PART_BYTES], headers)])
    metrics.dead_letters_sent.inc()


def read(broker: Broker) -> Iterator[Any]:
    """All that the topic still has."""
    with broker.explained():
        yield from broker.records(broker.named(DEAD_LETTERS))
