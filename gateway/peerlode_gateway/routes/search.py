from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BeforeValidator, Field

from peerlode_core.clients import Clients
from peerlode_core.paging import DEFAULT_LIMIT
from peerlode_core.stubs.common.v1 import common_pb2
from peerlode_core.stubs.search.v1 import search_pb2 as pb
from peerlode_gateway.access import Scope, needs
from peerlode_gateway.queries import InUrl
from peerlode_gateway.shapes import (
    Answer,
    Body,
    Concept,
    Cursor,
    IfSet,
    Limit,
    OptionalText,
    Page,
    Paging,
    PaperSummary,
    PersonSummary,
    Services,
    Shape,
    TopicShare,
    Venue,
)

router = APIRouter(tags=["search"])
Model = Annotated[
    Literal["default", "lm", "lda", "at", "act1", "act2", "act3", "efs"],
    BeforeValidator(lambda name: name.lower() if isinstance(name, str) else name),
]
Year = Annotated[int, Field(ge=1, le=9999)]


class PaperEvidence(Shape):
    paper: PaperSummary
    share: float = Field(description="Of the score, from 0 to 1.")


class Expert(Shape):
    person: PersonSummary
    source_id: OptionalText = Field(
        description="The pool's own name for the person if there is a pool, else their first source id."
    )
    score: float = Field(description="Comparable within one answer only.")
    named: bool = Field(description="The query is this person's name, and the papers are their newest.")
    matching_papers: int
    papers: list[PaperEvidence] = Field(description="Those that earned most of the score.")
    topics: list[TopicShare]
    concepts: list[Concept] = Field(description="The Wikipedia concepts that the person shares with the query.")


class Author(PersonSummary):
    id: OptionalText = Field(description="None for someone outside the roster, who is only a name.")  # type: ignore[assignment]


class PaperHit(Shape):
    paper: PaperSummary
    authors: list[Author] = Field(description="The first few.")
    author_count: int
    score: float
    citations: int = Field(description="From the network's own papers.")
    words: list[str] = Field(description="The query's words as the paper writes them.")
    passage: OptionalText = Field(description="The abstract's sentence with most of them.")
    topics: list[TopicShare]
    cited_by: list[PaperEvidence] = Field(
        description="In a suggestion to cite: papers like the manuscript that cite this."
    )


class VenueHit(Shape):
    venue: Venue
    score: float
    matching_papers: int
    papers: list[PaperEvidence]
    topics: list[TopicShare]


class Completion(Shape):
    text: str
    person: IfSet[PersonSummary]


class Filters(Body):
    model: Model = Field("default", description="The default fuses text, topics, concepts and embeddings.")
    year_from: Year | None = Field(None, description="Only papers from this year on.")
    year_to: Year | None = Field(None, description="Only papers up to this year.")
    venue: list[str] = Field(default_factory=list, description="Only papers at any of these, by id or name.")
    institution: str = Field("", description="Only people who are at it, in any spelling.")
    pool: list[str] = Field(default_factory=list, description="Only these people, by peerlode id, source id or ORCID.")

    def asking(self, query: str, page: common_pb2.Page) -> dict[str, Any]:
        wanted = pb.Filter(
            year_from=self.year_from or 0, year_to=self.year_to or 0, venues=self.venue, institution=self.institution
        )
        return {"query": query, "model": self.model, "filter": wanted, "pool": self.pool, "page": page}


class Search(Filters):
    q: str = Field(min_length=1, description="A subject, a name or a whole abstract. Phrases in quotes must occur.")


class SearchInUrl(Search):
    is_in_url = True
    limit: Limit = DEFAULT_LIMIT
    cursor: Cursor = ""


_IN_URL = InUrl(SearchInUrl)


@router.get("/experts", response_model=Answer[Expert], openapi_extra=_IN_URL.openapi_extra)
@needs(Scope.READ)
def find_experts(request: Request) -> Response:
    """Who knows about this, with the papers and topics that earned each rank. A name finds the person."""
    return _answer(request, _experts)


@router.post("/experts/search")
@needs(Scope.READ)
def search_experts(services: Services, page: Paging, search: Search) -> Answer[Expert]:
    """The same as `find_experts`, for a text or a pool too long for a URL."""
    return _experts(services, page, search)


@router.get("/search/papers", response_model=Answer[PaperHit], openapi_extra=_IN_URL.openapi_extra)
@needs(Scope.READ)
def find_papers(request: Request) -> Response:
    """The papers that best match a query, each with the words and the passage that matched."""
    return _answer(request, _papers)


@router.post("/search/papers")
@needs(Scope.READ)
def search_papers(services: Services, page: Paging, search: Search) -> Answer[PaperHit]:
    """The same as `find_papers`, for a text or a pool too long for a URL."""
    return _papers(services, page, search)


@router.get("/search/venues", response_model=Answer[VenueHit], openapi_extra=_IN_URL.openapi_extra)
@needs(Scope.READ)
def find_venues(request: Request) -> Response:
    """The venues whose papers best match a query, each with those papers."""
    return _answer(request, _venues)


@router.post("/search/venues")
@needs(Scope.READ)
def search_venues(services: Services, page: Paging, search: Search) -> Answer[VenueHit]:
    """The same as `find_venues`, for a text or a pool too long for a URL."""
    return _venues(services, page, search)


@router.get("/search/completions")
@needs(Scope.READ)
def complete_query(
    services: Services, q: str, limit: Annotated[int, Query(ge=1, le=50, description="Of each kind.")] = 5
) -> Page[Completion]:
    """People, then subjects, that start with what has been typed."""
    found = services.search.Complete(pb.CompleteRequest(text=q, limit=limit))
    return Page[Completion].model_validate({"items": found.items, "next_cursor": None})


def _answer(request: Request, find: Callable[[Clients, common_pb2.Page, Search], Shape]) -> Response:
    """Written here, in the route's own thread. FastAPI would pass a shape through a second, to validate it again."""
    search = _IN_URL.read(request)
    found = find(request.app.state.clients, common_pb2.Page(limit=search.limit, cursor=search.cursor), search)
    return Response(found.model_dump_json(), media_type="application/json")


def _experts(services: Clients, page: common_pb2.Page, search: Search) -> Answer[Expert]:
    return Answer[Expert].model_validate(
        services.search.FindExperts(pb.FindExpertsRequest(**search.asking(search.q, page)))
    )


def _papers(services: Clients, page: common_pb2.Page, search: Search) -> Answer[PaperHit]:
    return Answer[PaperHit].model_validate(
        services.search.FindPapers(pb.FindPapersRequest(**search.asking(search.q, page)))
    )


def _venues(services: Clients, page: common_pb2.Page, search: Search) -> Answer[VenueHit]:
    return Answer[VenueHit].model_validate(
        services.search.FindVenues(pb.FindVenuesRequest(**search.asking(search.q, page)))
    )
