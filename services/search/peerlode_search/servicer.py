"""Search's gRPC face for people, papers and venues."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grpc import ServicerContext

from peerlode_core import ids, paging
from peerlode_core.background import Background
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.errors import InvalidError
from peerlode_core.events import EventLog
from peerlode_core.settings import Settings
from peerlode_core.storage import counter
from peerlode_core.stubs.disambiguator.v1.network_pb2 import (
    CompleteNameRequest,
    RecogniseNameRequest,
    RecogniseNameResponse,
)
from peerlode_core.stubs.events.v1.internal_pb2 import ModelPublished, NetworkChanged
from peerlode_core.stubs.search.v1 import search_pb2 as pb
from peerlode_core.stubs.search.v1.search_pb2_grpc import SearchServiceServicer
from peerlode_core.text import terms
from peerlode_core.worker import Worker
from peerlode_search import rankers, references, store
from peerlode_search.filters import Filter
from peerlode_search.hits import Hits
from peerlode_search.library import EMPTY, Library
from peerlode_search.query import Query, interpret, may_be_name
from peerlode_search.rankers import Question, Ranker
from peerlode_search.ranking import NOTHING, Ranking, Weights
from peerlode_search.replica import DEFAULT_KIND, ModelReplica

Request = pb.FindExpertsRequest | pb.FindPapersRequest | pb.FindVenuesRequest
MOST_COMPLETIONS, LONGEST_TO_COMPLETE = 50, 200
MOST_NAMESAKES = 100


class _Answer(NamedTuple):
    hits: Hits
    notice: str
    pool: dict[int, str]
    ranker: Ranker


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
        self._encoder, self._database, self._changes, self._clients = settings.encoder, database, changes, clients
        self.replica = ModelReplica(database, published, clients)
        self.library = Library(settings, folder, database, self.replica)
        self.worker = Worker(
            folder / "lease", "peerlode_search.consumer:Consumer", settings, folder / "index", database, changes
        )
        self.background = Background("search", lambda: self._stage() is not None, self.worker)
        self.fetcher = Background("search", self.replica.is_behind, self.replica)

    def consumed(self) -> int:
        with self._database.read() as connection:
            return counter(connection, store.INDEXED)

    def FindExperts(self, request: pb.FindExpertsRequest, _: ServicerContext) -> pb.FindExpertsResponse:
        hits, notice, pool, ranker = self._answer(request, lambda ranker: ranker.people())
        experts = hits.experts(pool)
        for person, expert in experts.items():
            expert.named = isinstance(ranker, rankers.Named)
            expert.concepts.extend(ranker.concepts.get(person, ()) if isinstance(ranker, rankers.Efs) else ())
        return pb.FindExpertsResponse(items=experts.values(), next_cursor=hits.next_cursor, notice=notice)

    def FindPapers(self, request: pb.FindPapersRequest, _: ServicerContext) -> pb.FindPapersResponse:
        hits, notice, *_rest = self._answer(request, lambda ranker: ranker.papers())
        return pb.FindPapersResponse(items=hits.papers(), next_cursor=hits.next_cursor, notice=notice)

    def FindVenues(self, request: pb.FindVenuesRequest, _: ServicerContext) -> pb.FindVenuesResponse:
        hits, notice, *_rest = self._answer(request, lambda ranker: ranker.venues())
        return pb.FindVenuesResponse(items=hits.venues(), next_cursor=hits.next_cursor, notice=notice)

    def Complete(self, request: pb.CompleteRequest, _: ServicerContext) -> pb.CompleteResponse:
        if len(request.text) > LONGEST_TO_COMPLETE:
            return pb.CompleteResponse()
        limit = min(max(request.limit, 0) or 5, MOST_COMPLETIONS)
        people = self._clients.network.CompleteName(CompleteNameRequest(text=request.text, limit=limit)).people
        items = [pb.Completion(text=person.name, person=person) for person in people]
        if vocabulary := self.library.vocabulary():
            items += [pb.Completion(text=text) for text in vocabulary.complete(request.text, limit)]
        return pb.CompleteResponse(items=items)

    def GetStatus(self, request: pb.GetStatusRequest, _: ServicerContext) -> pb.GetStatusResponse:
        backlog = self.background.backlog(*self._stage() or ("indexing", 0))
        if not backlog.pending:
            backlog = self.fetcher.backlog("loading topics")
        with self._database.read() as connection:
            searchable, modelled = counter(connection, store.SEARCHABLE), counter(connection, store.MODEL_POSITION)
        return pb.GetStatusResponse(backlog=backlog, network_position=searchable, model_position=modelled)

    def _stage(self) -> tuple[str, float] | None:
        last = self._changes.last()
        with self._database.read() as connection:
            if (indexed := counter(connection, store.INDEXED)) < last:
                return "indexing", indexed / last
            if store.titles_wait(connection, self._encoder):
                return "embedding titles", store.embedded_share(connection)
            return ("indexing", 1) if counter(connection, store.SEARCHABLE) < indexed else None

    def _answer(self, request: Request, rank: Callable[[Ranker], Ranking]) -> _Answer:
        if not request.query.strip():
            raise InvalidError("The query is empty.")
        if (kind := request.model.lower() or "default") not in rankers.MODELS:
            raise InvalidError(f"The model is one of: {', '.join(rankers.MODELS)}.")
        name = RecogniseNameRequest(text=request.query, limit=MOST_NAMESAKES)
        recognised = self._clients.network.RecogniseName.future(name) if may_be_name(request.query) else None
        edition, pool = self.library.edition(), references.pool(self._clients, request.pool)
        admitted = references.admitted(self._clients, request.filter, list(pool))
        question = Question(self.library, edition, interpret(request.query, self.library.lexicon(edition)), admitted)
        ranker = self._ranker(question, kind, request)
        if recognised and (named := self._as_name(question, request.query, recognised.result())):
            question, ranker = named, rankers.Named(named)
        ranked = rank(ranker)
        notes = question.query.notes if len(edition.catalogue.ids) else [EMPTY]
        if len(edition.catalogue.ids) and not len(ranked.things):
            notes.append(_why_nothing(request.query, question))
        model = self.replica.current(kind if kind in rankers.TOPIC_MODELS else DEFAULT_KIND)
        hits = Hits(self._clients.network, edition, model, question.query.sought, ranked, request.page)
        return _Answer(hits, " ".join(filter(None, notes)), pool, ranker)

    def _ranker(self, question: Question, kind: str, request: Request) -> Ranker:
        if not len(question.edition.catalogue.ids) or not terms(request.query) or question.admitted.people == ():
            return rankers.Summed(question, NOTHING)
        if kind == "efs":
            start = paging.place_of(request.page)
            return rankers.Efs(question, self._clients.wiki, range(start, start + paging.limit_of(request.page)))
        return rankers.Fused(question, Weights()) if kind == "default" else rankers.Generative(question, kind)

    def _as_name(self, question: Question, text: str, found: RecogniseNameResponse) -> Question | None:
        """The query means a person unless more papers use its words than they have written: "Monte Carlo"."""
        if not found.people:
            return None
        first = found.people[0]
        if self.library.index.count(terms(text)) > first.paper_count / (1 if found.is_full_name else 2):
            question.query.notes += [f"{first.name} is also a person, {first.id}."] * found.is_full_name
            return None
        bearers = {ids.PERSON.parse(person.id) or 0 for person in found.people}
        if question.admitted.people is not None:
            bearers.intersection_update(question.admitted.people)
        query = Query(text, [], notes=["Taken as a person's name. To search for the words, put them in quotes."])
        return replace(question, query=query, admitted=replace(question.admitted, people=tuple(bearers)))


def _why_nothing(text: str, question: Question) -> str:
    if question.admitted != Filter():
        return "No matching paper passes the filters."
    if not terms(text):
        return "The query has only words that are too common to search for."
    return "No paper has the phrase in quotes." if question.query.required else "Nothing matches."
