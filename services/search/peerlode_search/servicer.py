"""Search's gRPC face."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from grpc import ServicerContext

from peerlode_core import paging
from peerlode_core.arrays import Array
from peerlode_core.background import Background
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.errors import InvalidError, TooLargeError
from peerlode_core.events import EventLog
from peerlode_core.settings import Settings
from peerlode_core.storage import counter
from peerlode_core.stubs.disambiguator.v1.network_pb2 import IdentifyPeopleRequest, SummarizeRequest
from peerlode_core.stubs.events.v1.internal_pb2 import ModelPublished, NetworkChanged
from peerlode_core.stubs.search.v1 import search_pb2 as pb
from peerlode_core.stubs.search.v1.search_pb2_grpc import SearchServiceServicer
from peerlode_core.stubs.wiki_mapper.v1.wiki_mapper_pb2 import ScorePeopleRequest
from peerlode_core.text import query_terms, term, words
from peerlode_core.topics import TopicModel
from peerlode_core.worker import Worker
from peerlode_search import ranking, store
from peerlode_search.index import PaperIndex
from peerlode_search.replica import ModelReplica

PAPERS_WEIGHED = 1000
PAPERS_SHOWN, TOPICS_SHOWN = 3, 3
LARGEST_POOL = 100_000


class Search(SearchServiceServicer):
    def __init__(
        self,
        settings: Settings,
        folder: Path,
        database: Database,
        changes: EventLog[NetworkChanged],
        published: EventLog[ModelPublished],
        clients: Clients,
    ) -> None:
        self._database, self._network = database, clients.network
        self._index, self._refreshed_at = PaperIndex(folder / "index"), -1
        self.replica = ModelReplica(database, published, clients)
        self.worker = Worker(folder / "lease", "peerlode_search.consumer:Consumer", folder / "index", database, changes)
        self._changes, self._wiki = changes, clients.wiki
        self.background = Background("search", lambda: self.consumed() < changes.last(), self.worker)
        self.fetcher = Background("search", self.replica.is_behind, self.replica)

    def consumed(self) -> int:
        with self._database.read() as connection:
            return counter(connection, store.INDEXED)

    def FindExperts(self, request: pb.FindExpertsRequest, _: ServicerContext) -> pb.FindExpertsResponse:
        wanted = query_terms(request.query)
        if not request.query.strip():
            raise InvalidError("The query is empty.")
        if (position := self.consumed()) != self._refreshed_at:
            self._index.refresh()
            self._refreshed_at = position
        if not self._index.size:
            return pb.FindExpertsResponse(notice="The network is empty. Import papers first.")
        pool, frequencies = self._pool(request.pool), self._index.frequencies(wanted)
        unknown = list(dict.fromkeys(word for word in words(request.query) if frequencies.get(term(word)) == 0))
        notice = (
            f"No paper has the word{'s' * (len(unknown) > 1)} {', '.join(map(repr, unknown[:10]))}." if unknown else ""
        )
        if request.model == "efs":
            start, limit = paging.place_of(request.page), paging.limit_of(request.page)
            scored = self._wiki.ScorePeople(ScorePeopleRequest(text=request.query, pool=pool, limit=start + limit + 1))
            best, cursor = paging.slice_of(list(zip(scored.people, scored.scores, strict=True)), request.page)
            found = self._network.Summarize(SummarizeRequest(people=dict(best))).people
            items = [
                pb.Expert(
                    person=found[p],
                    source_id=pool.get(p) or next((s.value for s in found[p].source_ids), ""),
                    score=score,
                )
                for p, score in best
            ]
            return pb.FindExpertsResponse(items=items, next_cursor=cursor)
        if not (known := [word for word in wanted if frequencies[word]]):
            return pb.FindExpertsResponse(
                notice=notice or "The query has only words that are too common to search for."
            )

        papers, scores = self._index.search(known, list(pool), PAPERS_WEIGHED)
        with self._database.read() as connection:
            places, authors = store.authorships(connection, papers)
        if not len(authors):
            return pb.FindExpertsResponse(notice=f"No matching paper has an author{' in the pool' * bool(pool)}.")
        model = self.replica.current()
        likelihoods = ranking.word_likelihoods(model, known)
        ranked = ranking.rank(papers, scores, places, authors, model, likelihoods, np.array(list(pool)))
        shown, cursor = paging.slice_of(range(len(ranked.people)), request.page)
        return pb.FindExpertsResponse(
            items=self._experts(ranked, shown, pool, model, likelihoods), next_cursor=cursor, notice=notice
        )

    def GetStatus(self, request: pb.GetStatusRequest, _: ServicerContext) -> pb.GetStatusResponse:
        backlog = self.background.backlog("indexing", self.consumed() / (self._changes.last() or 1))
        if not backlog.pending:
            backlog = self.fetcher.backlog("loading topics")
        with self._database.read() as connection:
            indexed, modelled = counter(connection, store.INDEXED), counter(connection, store.MODEL_POSITION)
        return pb.GetStatusResponse(backlog=backlog, network_position=indexed, model_position=modelled)

    def _pool(self, references: Sequence[str]) -> dict[int, str]:
        if len(references) > LARGEST_POOL:
            raise TooLargeError(f"A pool has at most {LARGEST_POOL:,} people.")
        numbers = self._network.IdentifyPeople(IdentifyPeopleRequest(people=references)).numbers if references else ()
        return dict(zip(reversed(numbers), reversed(references), strict=True))

    def _experts(
        self,
        ranked: ranking.Ranking,
        shown: Sequence[int],
        pool: dict[int, str],
        model: TopicModel | None,
        likelihoods: Array,
    ) -> list[pb.Expert]:
        people = ranked.people[list(shown)]
        evidence = [ranked.papers_of(person) for person in people.tolist()]
        best = {paper for papers in evidence for paper, _ in papers[:PAPERS_SHOWN]}
        found = self._network.Summarize(SummarizeRequest(people=people.tolist(), papers=best))
        topics = model.people.rows(people, model.topics) * likelihoods.sum(0) if model else None
        experts = []
        for row, (place, person, papers) in enumerate(zip(shown, people.tolist(), evidence, strict=True)):
            if person in found.people:  # else merged or erased a moment ago
                summary = found.people[person]
                expert = pb.Expert(
                    person=summary,
                    source_id=pool.get(person) or next((source.value for source in summary.source_ids), ""),
                    score=ranked.scores[place],
                    matching_papers=len(papers),
                    papers=[
                        pb.PaperEvidence(paper=found.papers[paper], share=share)
                        for paper, share in papers[:PAPERS_SHOWN]
                    ],
                    topics=model.leading(topics[row], TOPICS_SHOWN, least=0.1) if model and topics is not None else (),
                )
                experts.append(expert)
        return experts
