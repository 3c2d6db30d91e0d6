"""Search's gRPC face for suggestions."""

from typing import NamedTuple

import numpy as np
from grpc import ServicerContext

from peerlode_core import paging
from peerlode_core.arrays import Array
from peerlode_core.clients import Clients
from peerlode_core.errors import InvalidError, UnavailableError
from peerlode_core.rosters import Confinement
from peerlode_core.stubs.common.v1.common_pb2 import Page, Record
from peerlode_core.stubs.disambiguator.v1.network_pb2 import SummarizeRequest
from peerlode_core.stubs.search.v1 import suggestions_pb2 as pb
from peerlode_core.stubs.search.v1.suggestions_pb2_grpc import SuggestionServiceServicer
from peerlode_core.text import plain
from peerlode_search import references, suggestions
from peerlode_search.filters import Filter
from peerlode_search.hits import PAPERS_SHOWN, Hits
from peerlode_search.library import EMPTY, Library
from peerlode_search.query import as_it_stands
from peerlode_search.rankers import Fused, Question
from peerlode_search.ranking import Matches, Ranking, Weights

_LONGEST_TITLE = 1000
YEAR_TOPICS = 30


class _Likeness(NamedTuple):
    question: Question
    matches: Matches
    people: Array  # the manuscript's authors, or the person who is asked about
    notice: str = ""


class Suggestions(SuggestionServiceServicer):
    def __init__(self, library: Library, clients: Clients) -> None:
        self._library, self._clients, self._confinement = library, clients, Confinement(clients.roster)
        self._audience = references.Audience(self._confinement)

    def SuggestVenues(self, request: pb.SuggestVenuesRequest, _: ServicerContext) -> pb.SuggestVenuesResponse:
        like = self._like_manuscript(request.manuscript)
        catalogue = like.question.edition.catalogue
        ranked = suggestions.venues(catalogue, like.matches, like.people, suggestions.VenueWeights())
        hits, notice = self._hits(like, ranked, request.page)
        return pb.SuggestVenuesResponse(items=hits.venues(), next_cursor=hits.next_cursor, notice=notice)

    def SuggestCitations(self, request: pb.SuggestCitationsRequest, _: ServicerContext) -> pb.SuggestCitationsResponse:
        like = self._like_manuscript(request.manuscript)
        catalogue = like.question.edition.catalogue
        ranked = suggestions.citations(catalogue, like.matches, like.people, suggestions.CitationWeights())
        hits, notice = self._hits(like, ranked, request.page)
        return pb.SuggestCitationsResponse(
            items=hits.papers(self._confinement), next_cursor=hits.next_cursor, notice=notice
        )

    def SuggestReading(self, request: pb.SuggestReadingRequest, _: ServicerContext) -> pb.SuggestReadingResponse:
        like = self._like_person(request.person, Filter())
        ranked = suggestions.reading(like.question.edition.catalogue, like.matches, like.people[0])
        hits, notice = self._hits(like, ranked, request.page)
        return pb.SuggestReadingResponse(
            items=hits.papers(self._confinement), next_cursor=hits.next_cursor, notice=notice
        )

    def FindSimilarPeople(
        self, request: pb.FindSimilarPeopleRequest, _: ServicerContext
    ) -> pb.FindSimilarPeopleResponse:
        like = self._like_person(request.person, self._audience.admitted())
        experts = Fused(like.question, Weights(), like.matches).people()
        ranked = suggestions.similar(experts, self._library.models.current(), like.people[0])
        hits, notice = self._hits(like, ranked, request.page)
        return pb.FindSimilarPeopleResponse(
            items=hits.experts({}).values(), next_cursor=hits.next_cursor, notice=notice
        )

    def FindRisingTopics(self, request: pb.FindRisingTopicsRequest, _: ServicerContext) -> pb.FindRisingTopicsResponse:
        venue, catalogue = references.venue(self._clients, request.venue), self._library.edition().catalogue
        if not (model := self._library.models.current()):
            raise UnavailableError("The topic model is still being trained.")
        years = [
            pb.VenueYear(year=year, papers=papers, topics=model.leading(weights, YEAR_TOPICS, least=0.005))
            for year, papers, weights in suggestions.course(catalogue, model, venue)
        ]
        earlier, recent = suggestions.periods(catalogue, venue)
        if not len(recent):
            return pb.FindRisingTopicsResponse(
                notice="The venue needs papers of two different years to compare.", years=years
            )
        rises = suggestions.rising(catalogue, model, earlier, recent)
        shown, cursor = paging.slice_of(rises, request.page)
        best = [catalogue.ids[rise.rows[:PAPERS_SHOWN]].tolist() for rise in shown]
        found = self._clients.network.Summarize(SummarizeRequest(papers={p for papers in best for p in papers})).papers
        items = [
            pb.RisingTopic(
                topic=rise.topic,
                label=model.labels[rise.topic],
                share_before=rise.before,
                share_lately=rise.lately,
                papers=[found[paper] for paper in papers if paper in found],
            )
            for rise, papers in zip(shown, best, strict=True)
        ]
        notice = f"Compared {_period(catalogue.years[recent])} with {_period(catalogue.years[earlier])}."
        notice += "" if rises else " No topic grew by more than chance explains."
        return pb.FindRisingTopicsResponse(items=items, next_cursor=cursor, notice=notice, years=years)

    def _like_manuscript(self, manuscript: Record) -> _Likeness:
        """A manuscript that the network has already is not its own neighbour."""
        if not (text := f"{manuscript.title}. {manuscript.abstract}".strip(" .")):
            raise InvalidError("The manuscript has neither a title nor an abstract.")
        edition = self._library.edition()
        question = Question(self._library, edition, as_it_stands(text, self._library.lexicon(edition)), Filter())
        matches = self._library.match(edition, question.query, Filter(), Weights())
        best, title = matches.best(5).rows, plain(manuscript.title[:_LONGEST_TITLE])
        itself = [row for row, (other, _) in zip(best, edition.texts(best), strict=True) if plain(other) == title]
        authors, unsure = references.authors(self._clients, manuscript.authors)
        notice = f"These authors were not identified, so their papers did not count: {', '.join(unsure)}." * bool(
            unsure
        )
        return _Likeness(question, matches.without(np.array(itself)), np.array(authors, np.int64), notice)

    def _like_person(self, reference: str, admitted: Filter) -> _Likeness:
        person, edition = references.person(self._clients, reference), self._library.edition()
        rows = suggestions.profile(edition.catalogue, person)
        titles = " ".join(title[:_LONGEST_TITLE] for title, _ in edition.texts(rows))
        question = Question(self._library, edition, as_it_stands(titles, self._library.lexicon(edition)), admitted)
        matches = self._library.match(edition, question.query, admitted, Weights(), like=rows)
        return _Likeness(question, matches.without(edition.catalogue.papers_of(person)), np.array([person]))

    def _hits(self, like: _Likeness, ranked: Ranking, page: Page) -> tuple[Hits, str]:
        edition, model = like.question.edition, self._library.models.current()
        hits = Hits(self._clients.network, edition, model, like.question.query.terms, ranked, page)
        if not len(edition.catalogue.ids):
            return hits, EMPTY
        return hits, like.notice if len(
            ranked.things
        ) else f"Nothing in the network is near enough. {like.notice}".strip()


def _period(years: Array) -> str:
    span = f"{years.min()}" if years.min() == years.max() else f"{years.min()} to {years.max()}"
    return f"{span} (papers: {len(years):,})"
