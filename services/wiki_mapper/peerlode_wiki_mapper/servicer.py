"""The wiki mapper's gRPC face."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from grpc import ServicerContext

from peerlode_core import paging, pools
from peerlode_core.arrays import Array
from peerlode_core.background import Background
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.errors import InvalidError, NotFoundError
from peerlode_core.events import EventLog
from peerlode_core.rosters import Confinement
from peerlode_core.settings import Settings
from peerlode_core.storage import counter
from peerlode_core.stubs.disambiguator.v1.network_pb2 import GetPaperRequest
from peerlode_core.stubs.events.v1.internal_pb2 import NetworkChanged
from peerlode_core.stubs.wiki_mapper.v1 import wiki_mapper_pb2 as pb
from peerlode_core.stubs.wiki_mapper.v1.wiki_mapper_pb2_grpc import WikiMapperServiceServicer
from peerlode_core.text import query_terms
from peerlode_core.worker import Worker
from peerlode_wiki_mapper import store, views
from peerlode_wiki_mapper.efs import browsing, evidence
from peerlode_wiki_mapper.efs.concepts import concepts_of, reading_of
from peerlode_wiki_mapper.efs.fields import split_fields
from peerlode_wiki_mapper.efs.index import ExpertiseIndex
from peerlode_wiki_mapper.efs.matching import paper_scores
from peerlode_wiki_mapper.efs.ranking import Ranking, best_papers, rank
from peerlode_wiki_mapper.graph_servicer import GraphJobs, describe_graph
from peerlode_wiki_mapper.knowledge import Replica
from peerlode_wiki_mapper.wikipedia.graph import Graph

ADVICE = (
    "No Wikipedia graph is loaded, so terms serve as concepts. "
    "Get one with `peerlode wiki fetch`, or from the dumps with `peerlode wiki load`."
)
ENTRIES_SHOWN = 100


class WikiMapper(GraphJobs, WikiMapperServiceServicer):
    def __init__(
        self, settings: Settings, folder: Path, database: Database, changes: EventLog[NetworkChanged], clients: Clients
    ) -> None:
        super().__init__(settings, folder, database)
        self._changes, self._network, self._replica = changes, clients.network, Replica(database, folder)
        self._confinement = Confinement(clients.roster)
        indexer = Worker(folder / "lease", "peerlode_wiki_mapper.consumer:Consumer", folder, database, changes)
        self._indexing = Background("wiki_mapper", self._is_behind, indexer)
        self._building.followers = [self._indexing]
        self.loops, self.workers = [self._indexing, self._building], [indexer, self._builder]

    def consumed(self) -> int:
        with self._database.read() as connection:
            return counter(connection, store.CONSUMED)

    def ScorePeople(self, request: pb.ScorePeopleRequest, _: ServicerContext) -> pb.ScorePeopleResponse:
        reader, index = self._replica.current()
        reading = reader.read(_checked(request.text))
        ranking = self._rank(index, paper_scores(index, reader.graph, reading), request.pool)
        best = slice(max(request.limit, 0) or paging.DEFAULT_LIMIT)
        response = pb.ScorePeopleResponse(people=ranking.people[best].tolist(), scores=ranking.scores[best].tolist())
        if explained := response.people[request.explain_from : request.explain_to]:
            papers = {person: ranking.papers_of(person) for person in explained}
            titles = self._titles(
                [paper for own, _ in papers.values() for paper in own[: evidence.PAPERS_READ].tolist()]
            )
            matcher = evidence.Matcher(index, reader, reading)
            for person, (own, shares) in papers.items():
                concepts = matcher.concepts([titles[paper] for paper in own[: evidence.PAPERS_READ].tolist()])
                shown = [views.concept(concept, reader.graph) for concept in concepts]
                response.evidence[person].CopyFrom(
                    pb.Evidence(papers=own.tolist(), shares=shares.tolist(), concepts=shown)
                )
        return response

    def ScorePapers(self, request: pb.ScorePapersRequest, _: ServicerContext) -> pb.ScorePapersResponse:
        reader, index = self._replica.current()
        scores = paper_scores(index, reader.graph, reader.read(_checked(request.text)))
        papers = best_papers(scores, np.flatnonzero(scores > 0), limit := max(request.limit, 0) or paging.DEFAULT_LIMIT)
        papers = papers[np.argsort(-scores[papers], kind="stable")[:limit]]
        return pb.ScorePapersResponse(papers=papers.tolist(), scores=scores[papers].tolist())

    def SplitFields(self, request: pb.SplitFieldsRequest, _: ServicerContext) -> pb.SplitFieldsResponse:
        reader, index = self._replica.current()
        concepts = concepts_of([reader.phrases(_checked(request.text))], index)
        pool = pools.members(self._network, request.pool)
        response = pb.SplitFieldsResponse()
        for field in split_fields(concepts, index, reader):
            response.fields.append(views.field(field, reader.graph))
            if request.experts > 0:
                ranking = self._rank(index, paper_scores(index, reader.graph, reading_of(field.concepts)), pool)
                shown = range(min(request.experts, paging.MOST_ITEMS, len(ranking.people)))
                response.fields[-1].experts.extend(views.experts(self._network, ranking, shown, pool))
        return response

    def ListConcepts(self, request: pb.ListConceptsRequest, _: ServicerContext) -> pb.ListConceptsResponse:
        reader, index = self._replica.current()
        if request.HasField("person"):
            [person] = pools.members(self._network, [request.person])
            texts = list(self._titles(index.written.at(person).tolist()).values())
        elif request.HasField("paper"):
            paper = self._network.GetPaper(GetPaperRequest(paper=request.paper)).paper
            texts = [f"{paper.title}\n\n{paper.abstract}"]
        elif request.text.strip():
            texts = [_checked(request.text)]
        else:
            raise InvalidError("The text is empty.")
        shown, cursor = paging.slice_of(concepts_of(map(reader.phrases, texts), index), request.page)
        return pb.ListConceptsResponse(
            items=[views.concept(found, reader.graph) for found in shown], next_cursor=cursor
        )

    def ListCategories(self, request: pb.ListCategoriesRequest, _: ServicerContext) -> pb.ListCategoriesResponse:
        graph, index = self._browsed()
        counts = browsing.paper_counts(index, index.categories.keys)
        shown, cursor = paging.slice_of(np.argsort(-counts, kind="stable").tolist(), request.page)
        items = views.entries(graph, index.categories.keys[list(shown)], counts[list(shown)])
        return pb.ListCategoriesResponse(items=items, next_cursor=cursor)

    def GetCategory(self, request: pb.GetCategoryRequest, _: ServicerContext) -> pb.GetCategoryResponse:
        graph, index = self._browsed()
        category = _category(graph, request.name)

        def listed(nodes: Array) -> list[pb.Entry]:
            return views.entries(graph, nodes, browsing.paper_counts(index, nodes), ENTRIES_SHOWN)

        pages = index.pages.keys[index.categories.at(category)]
        pages = pages[pages != category]
        return pb.GetCategoryResponse(
            category=listed(np.array([category]))[0],
            parents=listed(graph.parents.at(category)),
            children=listed(graph.children.at(category)),
            pages=views.entries(graph, pages, index.pages.sizes(pages), ENTRIES_SHOWN),
        )

    def ListCategoryExperts(
        self, request: pb.ListCategoryExpertsRequest, _: ServicerContext
    ) -> pb.ListCategoryExpertsResponse:
        graph, index = self._browsed()
        ranking = self._rank(index, browsing.category_scores(index, graph, _category(graph, request.name)))
        shown, cursor = paging.slice_of(range(len(ranking.people)), request.page)
        return pb.ListCategoryExpertsResponse(
            items=views.experts(self._network, ranking, shown, {}), next_cursor=cursor
        )

    def GetStatus(self, request: pb.GetStatusRequest, _: ServicerContext) -> pb.GetStatusResponse:
        with self._database.read() as connection:
            job, loaded = store.open_job(connection), store.loading_job(connection)
            position = counter(connection, store.INDEXED)
        # A fetch is left out: a command finishes the backlog before it answers, and should not wait an hour.
        backlog = self._building.backlog(job.stage, job.progress) if job and job.upload else None
        if not (backlog and backlog.pending):
            backlog = self._indexing.backlog("mapping titles")
        graph = describe_graph(loaded) if loaded else None
        return pb.GetStatusResponse(
            backlog=backlog, network_position=position, graph=graph, advice="" if graph else ADVICE
        )

    def _is_behind(self) -> bool:
        with self._database.read() as connection:
            job = store.open_job(connection)
            has_news = counter(connection, store.CONSUMED) < self._changes.last()
            return bool(job and job.graph) or has_news or store.is_index_behind(connection)

    def _failure(self) -> str:
        return super()._failure() or self._indexing.backlog("").error

    def _browsed(self) -> tuple[Graph, ExpertiseIndex]:
        reader, index = self._replica.current()
        if not reader.graph:
            raise NotFoundError(ADVICE)
        return reader.graph, index

    def _rank(self, index: ExpertiseIndex, scores: Array, pool: Iterable[int] = ()) -> Ranking:
        """A pool's members are on the roster already. Nobody has the number 0, while an empty pool is everyone."""
        if not (admitted := list(pool)) and (members := self._confinement.members()) is not None:
            admitted = members.tolist() or [0]
        return rank(index, scores, admitted)

    def _titles(self, papers: Sequence[int]) -> dict[int, str]:
        with self._database.read() as connection:
            return store.titles(connection, papers)


def _checked(text: str) -> str:
    query_terms(text)  # refuses one that is too long
    return text


def _category(graph: Graph, name: str) -> int:
    title = name.strip()[len("category:") :] if name.strip().lower().startswith("category:") else name
    if (found := graph.category(title)) is None:
        raise NotFoundError(f"The graph has no category {name[:200]!r}. `peerlode wiki category` lists the largest.")
    return found
