"""Papers, people and links as CSV. peerlode reads the first as papers again, and the second as a pool."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from peerlode_core.stubs.common.v1.common_pb2 import PersonSummary, SourceId
from peerlode_core.stubs.disambiguator.v1.network_pb2 import Paper
from peerlode_core.stubs.search.v1.connections_pb2 import Link
from peerlode_core.stubs.search.v1.search_pb2 import Expert
from peerlode_core.tabular import csv_chunks

_PERSON = "person", "name", "affiliation", "orcid", "source_ids", "paper_count"


def papers(found: Iterable[Paper]) -> Iterator[bytes]:
    def row(paper: Paper) -> Sequence[Any]:
        names, people = [one.name for one in paper.authors], [one.person_id for one in paper.authors]
        facts = paper.year or None, paper.venue, paper.doi
        return paper.id, paper.title, names, *facts, people, _written(paper.source_ids), paper.abstract

    columns = "id", "title", "authors", "year", "venue", "doi", "people", "source_ids", "abstract"
    return _table(columns, map(row, found))


def people(found: Iterable[PersonSummary]) -> Iterator[bytes]:
    return _table(_PERSON, map(_person, found))


def experts(found: Iterable[Expert]) -> Iterator[bytes]:
    rows = (
        (*_person(one.person), one.score, one.matching_papers, [shown.paper.title for shown in one.papers])
        for one in found
    )
    return _table((*_PERSON, "score", "matching_papers", "evidence"), rows)


def links(found: Iterable[Link]) -> Iterator[bytes]:
    """With the column names that graph tools look for."""
    return _table(("source", "target", "weight"), ((one.person_id, one.other_id, one.shared_papers) for one in found))


def _person(person: PersonSummary) -> Sequence[Any]:
    return person.id, person.name, person.affiliation, person.orcid, _written(person.source_ids), person.paper_count


def _written(source_ids: Iterable[SourceId]) -> list[str]:
    return [f"{key.source}:{key.value}" for key in source_ids]


def _table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    return csv_chunks(chain([columns], rows))
