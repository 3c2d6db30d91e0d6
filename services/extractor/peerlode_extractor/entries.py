"""What passes from a file's syntax to its format, and from there to the import."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from peerlode_core.decoding import LONGEST_LINE
from peerlode_core.errors import InvalidError

LONGEST_RECORD = LONGEST_LINE
TOO_LONG = f"the record is longer than {LONGEST_RECORD:,} characters"

Fields = dict[str, Any]  # a paper under the native format's field names
Note = Callable[[str], None]  # is told of a part that was left out


class BadRecordError(Exception):
    """Its message becomes a fault's cause."""


@dataclass(slots=True)
class Person:
    """What a source says of somebody, apart from any paper."""

    source: str
    ids: list[str]
    homepages: list[str] = field(default_factory=list)
    affiliation: str = ""
    orcid: str = ""


@dataclass(slots=True)
class Fault:
    """Causes never quote an author, so that an import's report needs no purging when a person is erased."""

    line: int
    cause: str
    skipped: bool = True
    file: str = ""  # inside an archive or folder


@dataclass(frozen=True)
class Format:
    """Each syntax adds what it needs to tell the format and to find its records."""

    name: str
    entries: Callable[[Any], Iterable[Fields | Person]]


Piece = tuple[int, Format, Any]  # a record's line, its format, and what its syntax parsed


def cut_off(line: int) -> InvalidError:
    return InvalidError(f"It is cut off at line {line:,}.")
