"""A paper's best fields, from all of its records."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from peerlode_core.stubs.common.v1.common_pb2 import Record
from peerlode_disambiguator.linkage.sources import canonical

_PREPRINT_SERVER = re.compile(r"(?i)\b(corr|[a-z]*rxiv|ssrn|preprints?)\b")


class Fields(NamedTuple):
    source_id: str
    title: str
    abstract: str
    year: int
    venue: str
    doi: str


def best(records: Sequence[Record]) -> Fields:
    """From the first record that has the field, except that a title in capitals and a preprint's details come last."""
    if len(records) == 1:
        (only,) = records
        return Fields(only.id, only.title, only.abstract, only.year, only.venue, only.doi)
    published = sorted(records, key=lambda record: bool(_PREPRINT_SERVER.search(record.venue)))
    dois = sorted((r.doi for r in published if r.doi), key=lambda doi: canonical("doi", doi)[0] != "doi")
    return Fields(
        source_id=next((record.id for record in records if record.id), ""),
        title=min((record.title for record in published), key=lambda title: title.isupper() or title.islower()),
        abstract=max((record.abstract for record in records), key=len),
        year=next((record.year for record in published if record.year), 0),
        venue=next((record.venue for record in published if record.venue), ""),
        doi=next(iter(dois), ""),
    )
