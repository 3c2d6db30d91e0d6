"""A profile change as a CloudEvent, the same for the change feed and for the profile topic."""

from collections.abc import Callable
from functools import cache
from typing import Any

from google.protobuf.message import Message

from peerlode_core.stubs.events.v1.profile_pb2 import ProfileChanged

KIND_PREFIX = "peerlode.profile."
TOMBSTONE = "tombstone"
_Reader = Callable[[Message], Any]


def cloud_event(event: ProfileChanged) -> dict[str, Any]:
    data = as_json(event)
    change, time = data.pop("change"), data.pop("time")
    return {
        "specversion": "1.0",
        "id": f"{event.person_id}.{event.version}",
        "source": "/peerlode/disambiguator",
        "type": KIND_PREFIX + change,
        "subject": event.person_id,
        "time": time,
        "data": None if change == TOMBSTONE else data,
    }


def as_json(message: Message) -> dict[str, Any]:
    """Every field under its own name, as the REST API writes it: numbers are numbers, and what is absent is null.

    Protobuf's own mapping quotes 64-bit numbers, cannot write null, and is several times slower.
    """
    return {name: read(message) for name, read in _readers(message.DESCRIPTOR)}


@cache
def _readers(descriptor: Any) -> list[tuple[str, _Reader]]:
    return [(field.name, _reader(field)) for field in descriptor.fields]


def _reader(field: Any) -> _Reader:
    name = field.name
    if field.is_repeated and field.message_type:
        return lambda message: list(map(as_json, getattr(message, name)))
    if field.is_repeated:
        return lambda message: getattr(message, name)[:]
    if field.message_type:
        return lambda message: as_json(getattr(message, name)) if message.HasField(name) else None
    if field.type == field.TYPE_BOOL:
        return lambda message: getattr(message, name)
    return lambda message: getattr(message, name) or None
