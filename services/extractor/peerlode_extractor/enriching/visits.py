"""What passes between the loop and its worker."""

from dataclasses import dataclass, field
from typing import NamedTuple

from peerlode_core.stubs.disambiguator.v1.facts_pb2 import ReadPage, Subject
from peerlode_core.stubs.extractor.v1.enrichments_pb2 import WantedProfile


class Task(NamedTuple):
    subject: Subject
    given: WantedProfile | None


@dataclass
class Visit:
    pages: list[ReadPage] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    has_failed: bool = False  # there were pages to read, and none could be had
    stopped_by: str = ""  # a fault that every other row would meet too
