"""What a format's reader yields, and the limits on one record."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

LONGEST_RECORD = 16_000_000  # characters

Lines = Iterator[tuple[int, str]]


class BadRecordError(Exception):
    """Its message becomes a fault's cause."""


@dataclass(slots=True)
class Entry:
    """A record under the native format's field names, not yet checked."""

    line: int
    fields: Any


@dataclass(slots=True)
class Fault:
    """Causes never quote an author, so that an import's report needs no purging when a person is erased."""

    line: int
    cause: str
    skipped: bool = True
