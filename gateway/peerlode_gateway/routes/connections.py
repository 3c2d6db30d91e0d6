from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from peerlode_core.stubs.search.v1 import connections_pb2 as pb
from peerlode_gateway.access import Scope, needs
from peerlode_gateway.shapes import Answer, OptionalText, Page, Paging, PaperSummary, PersonSummary, Services, Shape

router = APIRouter(tags=["connections"])


class Hop(Shape):
    distance: float = Field(description="The KL divergence between the two people's topics.")
    shared_papers: int
    papers: list[PaperSummary] = Field(description="The newest that they share.")


class Association(Shape):
    score: float = Field(description="The sum of the hops' distances.")
    people: list[PersonSummary]
    hops: list[Hop] = Field(description="One fewer than the people.")


class Coauthor(Shape):
    person: PersonSummary
    shared_papers: int
    latest: PaperSummary = Field(description="The newest paper that they share.")


class Link(Shape):
    person_id: str
    other_id: str
    shared_papers: int


class Coauthors(Page[Coauthor]):
    person: PersonSummary
    links: list[Link] = Field(description="Among this page's co-authors, each pair once.")


class YearCount(Shape):
    year: int
    papers: int
    citations: int = Field(description="Of that year's papers.")


class Statistics(Shape):
    person: PersonSummary
    papers: int
    coauthors: int
    citations: int
    h_index: int
    years: list[YearCount]
    notice: OptionalText


@router.get("/associations")
@needs(Scope.READ)
def find_associations(
    services: Services,
    page: Paging,
    source: str,
    target: str,
    gamma: Annotated[
        float | None, Query(ge=0, le=100, description="A chain may cost 1 + gamma (0.5) times the cheapest.")
    ] = None,
    max_hops: Annotated[int | None, Query(ge=1, le=20, description="The longest chain: 6 by default.")] = None,
) -> Answer[Association]:
    """Chains of co-authors from one person to another, each hop with its shared papers. The lowest score is best."""
    request = pb.FindAssociationsRequest(source=source, target=target, gamma=gamma, max_hops=max_hops or 0, page=page)
    return Answer[Association].model_validate(services.connections.FindAssociations(request))


@router.get("/people/{person:path}/coauthors")
@needs(Scope.READ)
def list_coauthors(services: Services, page: Paging, person: str) -> Coauthors:
    """The closest first, with the links among those on the page."""
    return Coauthors.model_validate(services.connections.GetCoauthors(pb.GetCoauthorsRequest(person=person, page=page)))


@router.get("/people/{person:path}/statistics")
@needs(Scope.READ)
def get_person_statistics(services: Services, person: str) -> Statistics:
    """Citations are those from the network's own papers."""
    return Statistics.model_validate(services.connections.GetStatistics(pb.GetStatisticsRequest(person=person)))
