"""EndNote's tagged format (.enw), which Google Scholar and the ACM's library also offer."""

import re
from collections.abc import Iterator

from peerlode_extractor import identifiers
from peerlode_extractor.entries import Fields
from peerlode_extractor.syntax.tagged import TaggedFormat, Tags


def _entries(record: Tags) -> Iterator[Fields]:
    tags = record.grouped()
    yield {
        "namespace": "endnote",
        "id": tags.first("F"),
        "title": tags.first("T"),
        "abstract": tags.first("X"),
        "year": tags.first("D", "8"),
        "venue": tags.first("J", "B"),
        "doi": identifiers.doi(tags.first("R")) or identifiers.doi_link(tags.every("U")),
        "authors": tags.every("A"),
        "other_ids": identifiers.mentioned(*tags.every("U", "M", "J")),
    }


TAGGED = TaggedFormat(
    "EndNote",
    _entries,
    start=re.compile(r"^%0 [A-Z].*\n\s*%\S ", re.MULTILINE),
    tag=re.compile(r"\ufeff?%(\S)\s"),
    once=frozenset(("0", "T")),
)
