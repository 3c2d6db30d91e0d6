from typing import Literal

from fastapi import APIRouter, Request, Response
from pydantic import Field

from peerlode_core.paging import MOST_ITEMS
from peerlode_core.stubs.wiki_mapper.v1 import wiki_mapper_pb2 as pb
from peerlode_gateway.access import STREAMED, Scope, needs
from peerlode_gateway.shapes import (
    Body,
    Concept,
    Job,
    OptionalGraph,
    OptionalText,
    Page,
    Paging,
    PaperSummary,
    PersonSummary,
    Services,
    Shape,
)
from peerlode_gateway.uploads import FILE_BODY, forward

router = APIRouter(tags=["wiki"])


class ConceptExpert(Shape):
    person: PersonSummary
    source_id: OptionalText
    score: float
    matching_papers: int
    papers: list[PaperSummary]


class ProposalField(Shape):
    concept: Concept
    terms: list[str]
    experts: list[ConceptExpert]


class ProposalFields(Shape):
    fields: list[ProposalField]


class WikiEntry(Shape):
    name: str
    url: str
    papers: int


class Category(Shape):
    category: WikiEntry
    parents: list[WikiEntry]
    children: list[WikiEntry]
    pages: list[WikiEntry]


class GraphJob(Shape):
    job: Job
    kind: Literal["load", "fetch"]
    handled: int
    graph: OptionalGraph


class ConceptText(Body):
    text: str


class Proposal(ConceptText):
    experts: int = Field(5, ge=0, le=MOST_ITEMS, description="How many for each field.")
    pool: list[str] = Field([], description="Only these people: peerlode ids, source ids or ORCIDs.")


class FetchOptions(Body):
    terms: int | None = Field(None, ge=1, le=10_000_000, description="How many of the commonest terms to look up.")
    refresh: bool = Field(False, description="Forget the replies of earlier fetches.")
    replace: bool = Field(False, description="Replace a graph that was loaded from files.")


@router.post("/concepts")
@needs(Scope.READ)
def list_text_concepts(services: Services, page: Paging, body: ConceptText) -> Page[Concept]:
    """The concepts of any text, which is not stored."""
    return _concepts(services, pb.ListConceptsRequest(text=body.text, page=page))


@router.get("/people/{person:path}/concepts")
@needs(Scope.READ)
def list_person_concepts(services: Services, page: Paging, person: str) -> Page[Concept]:
    """The concepts in a person's titles."""
    return _concepts(services, pb.ListConceptsRequest(person=person, page=page))


@router.get("/papers/{paper:path}/concepts")
@needs(Scope.READ)
def list_paper_concepts(services: Services, page: Paging, paper: str) -> Page[Concept]:
    """The concepts in a paper's title and abstract."""
    return _concepts(services, pb.ListConceptsRequest(paper=paper, page=page))


@router.post("/fields")
@needs(Scope.READ)
def split_fields(services: Services, proposal: Proposal) -> ProposalFields:
    """The fields that a proposal spans, and the best experts in each. The text is not stored."""
    return ProposalFields.model_validate(services.wiki.SplitFields(pb.SplitFieldsRequest(**proposal.model_dump())))


@router.get("/wiki/categories")
@needs(Scope.READ)
def list_categories(services: Services, page: Paging) -> Page[WikiEntry]:
    """The categories with the most papers."""
    return Page[WikiEntry].model_validate(services.wiki.ListCategories(pb.ListCategoriesRequest(page=page)))


@router.get("/wiki/categories/{name:path}/experts")
@needs(Scope.READ)
def list_category_experts(services: Services, page: Paging, name: str) -> Page[ConceptExpert]:
    """The people who write on a category's pages, and on those of its subcategories."""
    found = services.wiki.ListCategoryExperts(pb.ListCategoryExpertsRequest(name=name, page=page))
    return Page[ConceptExpert].model_validate(found)


@router.get("/wiki/categories/{name:path}")
@needs(Scope.READ)
def get_category(services: Services, name: str) -> Category:
    """A category's parents and children, and those of its pages that papers name."""
    return Category.model_validate(services.wiki.GetCategory(pb.GetCategoryRequest(name=name)))


@router.post("/wiki/loads", status_code=202, openapi_extra=FILE_BODY)
@needs(Scope.ADMIN, largest_body=STREAMED)
async def start_graph_load(services: Services, request: Request, response: Response) -> GraphJob:
    """The body is one tar archive of SQL dumps, or of tables. The loaded graph answers until the job is done."""
    return _started(request, response, await forward(request, services.wiki.StartLoad, pb.StartLoadRequest()))


@router.post("/wiki/fetches", status_code=202)
@needs(Scope.ADMIN)
def start_graph_fetch(services: Services, request: Request, response: Response, options: FetchOptions) -> GraphJob:
    """Looks up the terms of the network's titles at the configured Wikipedia, or joins the fetch under way."""
    return _started(request, response, services.wiki.StartFetch(pb.StartFetchRequest(**options.model_dump())))


@router.get("/wiki/jobs")
@needs(Scope.ADMIN)
def list_graph_jobs(services: Services, page: Paging) -> Page[GraphJob]:
    """Loads and fetches of the Wikipedia graph, newest first."""
    return Page[GraphJob].model_validate(services.wiki.ListGraphJobs(pb.ListGraphJobsRequest(page=page)))


@router.get("/wiki/jobs/{job}")
@needs(Scope.ADMIN)
def get_graph_job(services: Services, job: str) -> GraphJob:
    """A load or a fetch, and the graph that it made."""
    return GraphJob.model_validate(services.wiki.GetGraphJob(pb.GetGraphJobRequest(id=job)).found)


@router.post("/wiki/jobs/{job}/cancel")
@needs(Scope.ADMIN)
def cancel_graph_job(services: Services, job: str) -> GraphJob:
    """Stops a load or a fetch. The current graph stays."""
    return GraphJob.model_validate(services.wiki.CancelGraphJob(pb.CancelGraphJobRequest(id=job)).cancelled)


def _concepts(services: Services, request: pb.ListConceptsRequest) -> Page[Concept]:
    return Page[Concept].model_validate(services.wiki.ListConcepts(request))


def _started(request: Request, response: Response, reply: pb.StartLoadResponse | pb.StartFetchResponse) -> GraphJob:
    response.headers["Location"] = request.url_for("get_graph_job", job=reply.started.job.id).path
    return GraphJob.model_validate(reply.started)
