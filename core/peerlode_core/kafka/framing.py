"""An internal event as Kafka messages: in parts of a bounded size, each saying where it belongs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import orjson

from peerlode_core.kafka.broker import Headers

EPOCH = "epoch"  # a counter. A restore numbers the logs afresh, so messages from before it must be told apart.
PART_BYTES = 950_000
_NUMBERS = "epoch", "position", "part", "parts"


class Frame(NamedTuple):
    epoch: int
    position: int
    part: int
    parts: int
    trail: str


def messages(epoch: int, position: int, payload: bytes, trail: str) -> Iterator[tuple[None, bytes, Headers]]:
    starts = range(0, len(payload) or 1, PART_BYTES)
    context = [(key, value.encode()) for key, value in orjson.loads(trail or "{}").items()]
    for part, start in enumerate(starts):
        numbers = zip(_NUMBERS, (epoch, position, part, len(starts)), strict=True)
        yield None, payload[start : start + PART_BYTES], [(name, b"%d" % n) for name, n in numbers] + context


def frame_of(headers: Sequence[tuple[str, bytes]]) -> Frame | None:
    """None if the message is not peerlode's."""
    try:
        context = {key: value.decode() for key, value in headers}
        epoch, position, part, parts = (int(context.pop(name)) for name in _NUMBERS)
    except (AttributeError, KeyError, ValueError):
        return None
    return Frame(epoch, position, part, parts, orjson.dumps(context).decode() if context else "")


def acknowledgement(epoch: int, position: int) -> str:
    """What a consumer group commits beside its offset."""
    return f"{epoch}:{position}"


def acknowledged(epoch: int, metadata: str) -> int:
    theirs, _, position = metadata.partition(":")
    return int(position) if theirs == str(epoch) else 0
