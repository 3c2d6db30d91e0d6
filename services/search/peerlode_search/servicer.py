"""Search's gRPC face for people, papers and venues."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeVar

import grpc
from grpc import ServicerContext

from peerlode_core import ids, paging, pools, rpc
from peerlode_core.clients import Clients
from peerlode_core.database import Database
from peerlode_core.errors import InvalidError
from peerlode_core.rosters import Confinement
from peerlode_core.settings import Settings
from peerlode_core.stubs.disambiguator.v1.network_pb2 import (
    CompleteNameRequest,
    RecogniseNameRequest,
    RecogniseNameResponse,
)
from peerlode_core.stubs.search.v1 import search_pb2 as pb
from peerlode_core.text import terms
from peerlode_search import rankers, references
from peerlode_search.filters import Filter
from peerlode_search.hits import Hits
from peerlode_search.index_servicer import IndexServicer
from peerlode_search.library import EMPTY, Library
from peerlode_search.query import Query, interpret, may_be_name
from peerlode_search.rankers import Question, Ranker
from peerlode_search.ranking import NOTHING, Ranking, Weights
from peerlode_search.replica import DEFAULT_KIND
from peerlode_search.turns import Turns
from peerlode_search.upkeep import Upkeep

T = TypeVar("T")
Request = pb.FindExpertsRequest | pb.FindPapersRequest | pb.FindVenuesRequest
MOST_COMPLETIONS, LONGEST_TO_COMPLETE = 50, 200
MOST_NAMESAKES = 100
WITHOUT_CONCEPTS = "Ranked by the default model, without Wikipedia's concepts: the wiki mapper is not answering."


class _Answer(NamedTuple):
    hits: Hits
    notice: str
    pool: dict[int, str]
    ranker: Ranker


class Search(IndexServicer):
    def __init__(
        self, settings: Settings, library: Library, database: Database, upkeep: Upkeep, clients: Clients
    ) -> None:
        super().__init__(database, upkeep)
        self._turns = Turns(settings)
        self._library, self._clients, self._confinement = library, clients, Confinement(clients.roster)
        self._audience = references.Audience(self._confinement)

    def FindExperts(self, request: pb.FindExpertsRequest, _: ServicerContext) -> pb.FindExpertsResponse:
        return self._in_turn(self._experts, request)

    def FindPapers(self, request: pb.FindPapersRequest, _: ServicerContext) -> pb.FindPapersResponse:
        return self._in_turn(self._papers, request)

    def FindVenues(self, request: pb.FindVenuesRequest, _: ServicerContext) -> pb.FindVenuesResponse:
        return self._in_turn(self._venues, request)

    def Complete(self, request: pb.CompleteRequest, _: ServicerContext) -> pb.CompleteResponse:
        if len(request.text) > LONGEST_TO_COMPLETE:
            return pb.CompleteResponse()
        limit = min(max(request.limit, 0) or 5, MOST_COMPLETIONS)
        people = self._clients.network.CompleteName(CompleteNameRequest(text=request.text, limit=limit)).people
        items = [pb.Completion(text=person.name, person=person) for person in people]
        self._library.edition()
        if vocabulary := self._library.vocabulary():
            items += [pb.Completion(text=text) for text in vocabulary.complete(request.text, limit)]
        return pb.CompleteResponse(items=items)

    def _in_turn(self, find: Callable[[Request], T], request: Request) -> T:
        """EFS waits for another service, which must not hold up the rest."""
        return find(request) if request.model.lower() == "efs" else self._turns.take(lambda: find(request))

    def _experts(self, request: Request) -> pb.FindExpertsResponse:
        hits, notice, pool, ranker = self._answer(request, lambda ranker: ranker.people(), self._audience.admitted())
        experts = hits.experts(pool)
        for person, expert in experts.items() if isinstance(ranker, rankers.Named | rankers.Efs) else ():
            expert.named = isinstance(ranker, rankers.Named)
            expert.concepts.extend(ranker.concepts.get(person, ()) if isinstance(ranker, rankers.Efs) else ())
        return pb.FindExpertsResponse(items=experts.values(), next_cursor=hits.next_cursor, notice=notice)

    def _papers(self, request: Request) -> pb.FindPapersResponse:
        hits, notice, *_rest = self._answer(request, lambda ranker: ranker.papers())
        return pb.FindPapersResponse(items=hits.papers(self._confinement), next_cursor=hits.next_cursor, notice=notice)

    def _venues(self, request: Request) -> pb.FindVenuesResponse:
        hits, notice, *_rest = self._answer(request, lambda ranker: ranker.venues())
        return pb.FindVenuesResponse(items=hits.venues(), next_cursor=hits.next_cursor, notice=notice)

    def _answer(self, request: Request, rank: Callable[[Ranker], Ranking], shown: Filter | None = None) -> _Answer:
        if not request.query.strip():
            raise InvalidError("The query is empty.")
        if (kind := request.model.lower() or "default") not in rankers.MODELS:
            raise InvalidError(f"The model is one of: {', '.join(rankers.MODELS)}.")
        name = RecogniseNameRequest(text=request.query, limit=MOST_NAMESAKES)
        recognised = self._clients.network.RecogniseName(name) if may_be_name(request.query) else None
        edition, pool = self._library.edition(), pools.members(self._clients.network, request.pool)
        admitted = references.admitted(self._clients, request.filter, list(pool))
        is_filtered, admitted = admitted != Filter(), admitted.among(shown or Filter())
        question = Question(self._library, edition, interpret(request.query, self._library.lexicon(edition)), admitted)
        ranker = self._ranker(question, kind, request)
        if recognised and (named := self._as_name(question, request.query, recognised)):
            question, ranker = named, rankers.Named(named)
        try:
            ranked = rank(ranker)
        except grpc.RpcError as error:
            if not (isinstance(ranker, rankers.Efs) and rpc.is_outage(error)):
                raise
            question.query.notes.append(WITHOUT_CONCEPTS)
            ranked = rank(ranker := rankers.Fused(question, Weights()))
        if isinstance(ranker, rankers.Fused):
            question.query.notes.append(self._library.lack_of_topics(edition))
        notes = question.query.notes if len(edition.catalogue.ids) else [EMPTY]
        if len(edition.catalogue.ids) and not len(ranked.things):
            notes.append(_why_nothing(request.query, question, is_filtered))
        model = self._library.models.current(kind if kind in rankers.TOPIC_MODELS else DEFAULT_KIND)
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
        if question.edition.counts([terms(text)])[0] > first.paper_count / (1 if found.is_full_name else 2):
            question.query.notes += [f"{first.name} is also a person, {first.id}."] * found.is_full_name
            return None
        bearers = {ids.PERSON.parse(person.id) or 0 for person in found.people}
        if question.admitted.people is not None:
            bearers.intersection_update(question.admitted.people)
        query = Query(text, [], notes=["Taken as a person's name. To search for the words, put them in quotes."])
        return replace(question, query=query, admitted=replace(question.admitted, people=tuple(bearers)))


def _why_nothing(text: str, question: Question, is_filtered: bool) -> str:
    if is_filtered:
        return "No matching paper passes the filters."
    if not terms(text):
        return "The query has only words that are too common to search for."
    if question.admitted.people is not None:
        return "No paper by anyone on the roster matches."
    return "No paper has the phrase in quotes." if question.query.required else "Nothing matches."
