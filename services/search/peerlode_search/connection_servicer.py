"""Search's gRPC face for how people are connected."""

import threading
from collections.abc import Iterator
from itertools import islice, pairwise
from operator import is_
from typing import TYPE_CHECKING

import numpy as np
from grpc import ServicerContext

from peerlode_core import ids, paging
from peerlode_core.arrays import Array
from peerlode_core.clients import Clients
from peerlode_core.errors import InvalidError, UnavailableError
from peerlode_core.rosters import Confinement
from peerlode_core.stubs.disambiguator.v1.network_pb2 import SummarizeRequest
from peerlode_core.stubs.search.v1 import connections_pb2 as pb
from peerlode_core.stubs.search.v1.connections_pb2_grpc import ConnectionServiceServicer
from peerlode_core.topics import TopicModel
from peerlode_core.wording import counted
from peerlode_search import coauthors, graphs, references
from peerlode_search.catalogue import Catalogue
from peerlode_search.hits import PAPERS_SHOWN
from peerlode_search.library import Library

if TYPE_CHECKING:  # Numba loads with the first association search
    from peerlode_search.associations import Chain, Graph

GAMMA, MOST_GAMMA = 0.5, 100
HOPS, MOST_HOPS = 6, 20
MOST_CHAINS = 1000


class Connections(ConnectionServiceServicer):
    def __init__(self, library: Library, clients: Clients) -> None:
        self._library, self._clients, self._confinement = library, clients, Confinement(clients.roster)
        self._built: dict[bool, tuple[tuple[Catalogue, TopicModel, Array | None], Graph]] = {}  # whole, or confined
        self._building = threading.Lock()

    def FindAssociations(self, request: pb.FindAssociationsRequest, _: ServicerContext) -> pb.FindAssociationsResponse:
        from peerlode_search.associations import near_shortest

        gamma, hops = request.gamma if request.HasField("gamma") else GAMMA, request.max_hops or HOPS
        if not (0 <= gamma <= MOST_GAMMA and 1 <= hops <= MOST_HOPS):
            raise InvalidError(f"Gamma is from 0 to {MOST_GAMMA}, and the hop limit from 1 to {MOST_HOPS}.")
        source, target = (references.person(self._clients, one) for one in (request.source, request.target))
        if source == target:
            raise InvalidError("Those two are the same person.")
        catalogue = self._library.edition().catalogue
        if not (graph := self._graph(catalogue)).connects(source, target):
            return pb.FindAssociationsResponse(notice="No chain of co-authors connects these two.")
        needed = min(paging.place_of(request.page) + paging.limit_of(request.page) + 1, MOST_CHAINS)
        chains = list(islice(near_shortest(graph, source, target, gamma, hops), needed))
        notice = ""
        if not chains:
            notice = f"No chain within {counted(hops, 'hop')} connects these two, but a longer one does."
        elif all(len(chain.people) > 2 for chain in chains) and len(coauthors.shared_papers(catalogue, source, target)):
            notice = "These two have also written together. A hop limit of 1 shows their papers."
        shown, cursor = paging.slice_of(chains, request.page)
        return pb.FindAssociationsResponse(
            items=self._explain(catalogue, list(shown)), next_cursor=cursor, notice=notice
        )

    def GetCoauthors(self, request: pb.GetCoauthorsRequest, _: ServicerContext) -> pb.GetCoauthorsResponse:
        person, catalogue = references.person(self._clients, request.person), self._library.edition().catalogue
        others, counts = coauthors.closest(catalogue, person)
        if (members := self._confinement.members()) is not None:
            others, counts = (column[np.isin(others, members)] for column in (others, counts))
        page, cursor = paging.slice_of(list(zip(others.tolist(), counts.tolist(), strict=True)), request.page)
        latest = {other: int(catalogue.ids[coauthors.shared_papers(catalogue, person, other)[0]]) for other, _ in page}
        found = self._clients.network.Summarize(SummarizeRequest(people=[person, *latest], papers=set(latest.values())))
        shown = np.array([other for other in latest if other in found.people], np.int64)
        links = coauthors.links(catalogue, np.unique(catalogue.papers_of_any(shown)), shown)
        return pb.GetCoauthorsResponse(
            person=found.people.get(person),
            items=[
                pb.Coauthor(person=found.people[other], shared_papers=count, latest=found.papers.get(latest[other]))
                for other, count in page
                if other in found.people
            ],
            next_cursor=cursor,
            links=[
                pb.Link(person_id=ids.PERSON.format(one), other_id=ids.PERSON.format(other), shared_papers=count)
                for one, other, count in zip(*(column.tolist() for column in links), strict=True)
                if one < other
            ],
        )

    def GetStatistics(self, request: pb.GetStatisticsRequest, _: ServicerContext) -> pb.GetStatisticsResponse:
        person, catalogue = references.person(self._clients, request.person), self._library.edition().catalogue
        rows = catalogue.papers_of(person)
        years, citations = catalogue.years[rows], catalogue.citations[rows]
        return pb.GetStatisticsResponse(
            person=self._clients.network.Summarize(SummarizeRequest(people=[person])).people.get(person),
            papers=len(rows),
            coauthors=len(coauthors.closest(catalogue, person)[0]),
            citations=citations.sum(),
            h_index=coauthors.h_index(citations),
            years=[
                pb.YearCount(year=year, papers=np.sum(years == year), citations=citations[years == year].sum())
                for year in np.unique(years[years > 0]).tolist()
            ],
            notice="" if catalogue.citations.any() else "No paper in the network cites another, so none has citations.",
        )

    def ExportGraph(self, request: pb.ExportGraphRequest, _: ServicerContext) -> Iterator[pb.ExportGraphResponse]:
        return graphs.parts(self._library.edition().catalogue, self._clients, request)

    def _graph(self, catalogue: Catalogue) -> "Graph":
        from peerlode_search.associations import Graph, divergences

        if not (model := self._library.models.current()):
            raise UnavailableError("The topic model, which measures the distances, is still being trained.")
        members = self._confinement.members()
        sources, slot = (catalogue, model, members), members is None
        with self._building:
            if slot not in self._built or not all(map(is_, sources, self._built[slot][0])):
                links = coauthors.links(catalogue, np.arange(len(catalogue.ids)), members)
                size = len(catalogue.written.lengths)
                self._built[slot] = sources, Graph.of(links, divergences(links, model, size), size)
            return self._built[slot][1]

    def _explain(self, catalogue: Catalogue, chains: list["Chain"]) -> list[pb.Association]:
        pairs = {pair for chain in chains for pair in pairwise(chain.people)}
        shared = {pair: catalogue.ids[coauthors.shared_papers(catalogue, *pair)].tolist() for pair in pairs}
        newest = {paper for papers in shared.values() for paper in papers[:PAPERS_SHOWN]}
        found = self._clients.network.Summarize(
            SummarizeRequest(people={p for pair in pairs for p in pair}, papers=newest)
        )
        return [
            pb.Association(
                score=chain.score,
                people=[found.people[person] for person in chain.people],
                hops=[
                    pb.Hop(
                        distance=distance,
                        shared_papers=len(shared[pair]),
                        papers=[found.papers[paper] for paper in shared[pair][:PAPERS_SHOWN] if paper in found.papers],
                    )
                    for pair, distance in zip(pairwise(chain.people), chain.distances, strict=True)
                ],
            )
            for chain in chains
            if all(person in found.people for person in chain.people)
        ]
