from fastapi import APIRouter
from pydantic import Field

from peerlode_core.stubs.common.v1.common_pb2 import Record
from peerlode_core.stubs.search.v1 import suggestions_pb2 as pb
from peerlode_gateway.access import Scope, needs
from peerlode_gateway.routes.search import Expert, PaperHit, VenueHit
from peerlode_gateway.routes.topics import YearTopics
from peerlode_gateway.shapes import Answer, Body, Paging, PaperSummary, Services, Shape

router = APIRouter(tags=["suggestions"])


class DraftAuthor(Body):
    name: str = ""
    affiliation: str = ""
    orcid: str = ""
    email: str = ""
    id: str = ""


class Draft(Body):
    title: str = ""
    abstract: str = ""
    authors: list[DraftAuthor] = Field(default_factory=list)


class RisingTopic(Shape):
    topic: int
    label: str
    share_before: float
    share_lately: float
    papers: list[PaperSummary]


class VenueTrends(Answer[RisingTopic]):
    years: list[YearTopics] = Field(description="The venue's papers and largest topics, for each of its years.")


@router.post("/suggestions/venues")
@needs(Scope.READ)
def suggest_venues(services: Services, page: Paging, draft: Draft) -> Answer[VenueHit]:
    """Where papers like this manuscript, and its authors' papers, have lately gone. It is not stored."""
    request = pb.SuggestVenuesRequest(manuscript=Record(**draft.model_dump()), page=page)
    return Answer[VenueHit].model_validate(services.suggestions.SuggestVenues(request))


@router.post("/suggestions/citations")
@needs(Scope.READ)
def suggest_citations(services: Services, page: Paging, draft: Draft) -> Answer[PaperHit]:
    """Papers for a manuscript to cite. It is not stored."""
    request = pb.SuggestCitationsRequest(manuscript=Record(**draft.model_dump()), page=page)
    return Answer[PaperHit].model_validate(services.suggestions.SuggestCitations(request))


@router.get("/people/{person:path}/reading")
@needs(Scope.READ)
def suggest_reading(services: Services, page: Paging, person: str) -> Answer[PaperHit]:
    """Papers near the person's recent work that they have neither written nor cited."""
    request = pb.SuggestReadingRequest(person=person, page=page)
    return Answer[PaperHit].model_validate(services.suggestions.SuggestReading(request))


@router.get("/people/{person:path}/similar")
@needs(Scope.READ)
def find_similar_people(services: Services, page: Paging, person: str) -> Answer[Expert]:
    """Those whose own papers are near the person's. Papers that they wrote together do not count."""
    request = pb.FindSimilarPeopleRequest(person=person, page=page)
    return Answer[Expert].model_validate(services.suggestions.FindSimilarPeople(request))


@router.get("/venues/{venue:path}/rising")
@needs(Scope.READ)
def find_rising_topics(services: Services, page: Paging, venue: str) -> VenueTrends:
    """The topics whose share of the venue's papers has grown most. By id or name."""
    request = pb.FindRisingTopicsRequest(venue=venue, page=page)
    return VenueTrends.model_validate(services.suggestions.FindRisingTopics(request))
