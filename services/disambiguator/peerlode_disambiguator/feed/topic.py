"""The topic as Kafka has it, and the counters that say how far it has been filled."""

import hashlib
from typing import Any, NamedTuple

import sqlalchemy as sa
from kafka.errors import UnknownTopicOrPartitionError, for_code

from peerlode_core.storage import counter, set_counter
from peerlode_disambiguator.tables import profile_events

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


def unsent(connection: sa.Connection) -> int:
    """How many events the topic lacks."""
    return connection.scalar(sa.select(sa.func.count()).where(profile_events.c.id > counter(connection, SENT))) or 0
