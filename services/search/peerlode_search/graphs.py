"""The co-author graph, or the part among some people, in pieces for an export."""

from collections.abc import Iterator

import numpy as np

from peerlode_core import ids
from peerlode_core.arrays import Array
from peerlode_core.clients import Clients
from peerlode_core.database import batches
from peerlode_core.stubs.disambiguator.v1.network_pb2 import SummarizeRequest
from peerlode_core.stubs.search.v1 import connections_pb2 as pb
from peerlode_search import coauthors, references
from peerlode_search.catalogue import Catalogue

PEOPLE_AT_ONCE, LINKS_AT_ONCE = 1000, 5000


def parts(catalogue: Catalogue, clients: Clients, request: pb.ExportGraphRequest) -> Iterator[pb.ExportGraphResponse]:
    """Only those whom the network shows to the caller are in it."""
    shown = []
    for batch in batches(_wanted(catalogue, clients, request), PEOPLE_AT_ONCE):
        found = clients.network.Summarize(SummarizeRequest(people=batch)).people
        shown += (numbers := [number for number in batch if number in found and found[number].id])
        yield pb.ExportGraphResponse(people=[found[number] for number in numbers])
    if not request.without_links:
        yield from _links(catalogue, np.array(shown, np.int64))


def _wanted(catalogue: Catalogue, clients: Clients, request: pb.ExportGraphRequest) -> list[int]:
    if request.around:
        person = references.person(clients, request.around)
        return [person, *coauthors.closest(catalogue, person)[0].tolist()]
    if request.HasField("among"):
        return list(request.among.people)
    return list(np.flatnonzero(catalogue.written.lengths).tolist())


def _links(catalogue: Catalogue, people: Array) -> Iterator[pb.ExportGraphResponse]:
    links = coauthors.links(catalogue, np.unique(catalogue.papers_of_any(people)), people)
    once = np.stack(links, axis=1)[links.people < links.others]
    for start in range(0, len(once), LINKS_AT_ONCE):
        yield pb.ExportGraphResponse(
            links=[
                pb.Link(person_id=ids.PERSON.format(one), other_id=ids.PERSON.format(other), shared_papers=count)
                for one, other, count in once[start : start + LINKS_AT_ONCE].tolist()
            ]
        )
