from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from peerlode_core.stubs.search.v1.search_pb2 import FindExpertsRequest
from peerlode_gateway.shapes import (
    Body,
    OptionalText,
    Page,
    Paging,
    PaperSummary,
    PersonSummary,
    Services,
    Shape,
    TopicShare,
)

router = APIRouter(tags=["experts"])


class PaperEvidence(Shape):
    paper: PaperSummary
    share: float


class Expert(Shape):
    person: PersonSummary
    source_id: OptionalText
    score: float
    matching_papers: int
    papers: list[PaperEvidence]
    topics: list[TopicShare]


class Experts(Page[Expert]):
    notice: OptionalText


class ExpertQuery(Body):
    q: str
    model: str = ""
    pool: list[str] = Field(default_factory=list)


@router.get("/experts")
def find_experts(
    services: Services,
    page: Paging,
    q: Annotated[str, Query(examples=["coral reef recovery"])],
    pool: Annotated[list[str], Query(default_factory=list)],
    model: str = "",
) -> Experts:
    """Who knows about this, with the papers and topics that earned each rank."""
    return Experts.model_validate(
        services.search.FindExperts(FindExpertsRequest(query=q, pool=pool, page=page, model=model))
    )


@router.post("/experts/search")
def search_experts(services: Services, page: Paging, query: ExpertQuery) -> Experts:
    """The same, for a text or a pool too long for a URL."""
    return find_experts(services, page, query.q, query.pool, query.model)
