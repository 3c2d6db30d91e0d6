"""The topic as Kafka has it, and the counters that say how far it has been filled."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

import sqlalchemy as sa
from kafka import TopicPartition
from kafka.errors import KafkaTimeoutError, UnknownTopicOrPartitionError, for_code

from peerlode_core.kafka.broker import WAIT_SECONDS, Broker
from peerlode_core.storage import set_counter

SENT = "feed sent"  # the last event that the topic has
IDENTITY = "feed topic"
PARTITIONS = "feed partitions"  # those that it had at first; with more, a person's old events would never be compacted


class Topic(NamedTuple):
    identity: int  # a hash of its name and its id, which is new when it is made again
    partitions: int


def described(admin: Any, name: str) -> Topic | None:
    (found,) = admin.describe_topics([name])
    if found["error_code"] == UnknownTopicOrPartitionError.errno:
        return None
    if found["error_code"]:
        raise for_code(found["error_code"])(name)
    identity = hashlib.blake2b(f"{name} {found.get('topic_id')}".encode(), digest_size=7).digest()
    return Topic(int.from_bytes(identity), len(found["partitions"]))


def adopt(connection: sa.Connection, topic: Topic, sent: int) -> None:
    for name, value in (IDENTITY, topic.identity), (PARTITIONS, topic.partitions), (SENT, sent):
        set_counter(connection, name, value)


def records(broker: Broker, name: str, partitions: int) -> Iterator[Any]:
    """All that it holds now."""
    with closing(broker.consumer()) as consumer:
        consumer.assign(wanted := [TopicPartition(name, number) for number in range(partitions)])
        ends, heard = consumer.end_offsets(wanted), time.monotonic()
        while any((consumer.position(partition, 1000) or 0) < end for partition, end in ends.items()):
            if time.monotonic() > heard + 3 * WAIT_SECONDS:
                raise KafkaTimeoutError(f"{name} cannot be read to its end")
            for batch in consumer.poll(200, max_records=5000).values():
                yield from batch
                heard = time.monotonic()
