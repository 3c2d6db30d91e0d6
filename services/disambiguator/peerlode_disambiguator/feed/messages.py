"""A profile event as a Kafka message, in CloudEvents' binary mode."""

from typing import Any, NamedTuple

import orjson
from google.protobuf.json_format import ParseDict, ParseError
from kafka.partitioner import murmur2

from peerlode_core import ids
from peerlode_core.cloudevents import KIND_PREFIX, cloud_event
from peerlode_core.events import BATCH_BYTES
from peerlode_core.stubs.events.v1.profile_pb2 import ProfileChanged


class Message(NamedTuple):
    key: bytes
    value: bytes | None
    headers: list[tuple[str, bytes]]


def message_of(event: ProfileChanged) -> Message:
    """An event without data has no value, which makes it Kafka's tombstone."""
    attributes = cloud_event(event)
    data = attributes.pop("data")
    headers = [(f"ce_{name}", value.encode()) for name, value in attributes.items()]
    if data is None:
        return Message(event.person_id.encode(), None, headers)
    return Message(event.person_id.encode(), _bounded(data), [*headers, ("content-type", b"application/json")])


def event_of(message: Any) -> ProfileChanged | None:
    """None for a message that peerlode did not write."""
    try:
        headers = {name: value.decode() for name, value in message.headers if name.startswith("ce_")}
        person, _, version = headers["ce_id"].rpartition(".")
        change = headers["ce_type"].removeprefix(KIND_PREFIX)
        event = ProfileChanged(person_id=person, version=int(version), change=change, time=headers["ce_time"])
        ParseDict(orjson.loads(message.value or b"{}"), event, ignore_unknown_fields=True)
    except (AttributeError, KeyError, ParseError, TypeError, ValueError):
        return None
    return event if ids.PERSON.parse(event.person_id) else None


def partition_of(person: int, partitions: int) -> int:
    """As Kafka's own clients choose it."""
    return int(murmur2(ids.PERSON.format(person).encode()) & 0x7FFFFFFF) % partitions


def _bounded(data: dict[str, Any]) -> bytes:
    """A profile that no broker would take loses its largest fields, and says which."""
    while len(value := orjson.dumps(data)) > BATCH_BYTES:
        profile = data["profile"]
        holder, name = max(
            [(data, "split_into"), *((profile, name) for name in profile)],
            key=lambda place: len(orjson.dumps(place[0][place[1]])),
        )
        holder[name] = [] if isinstance(holder[name], list) else None
        data.setdefault("omitted_fields", []).append(name)
    return value
