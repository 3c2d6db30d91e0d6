from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from peerlode_core.clients import Clients
from peerlode_core.stubs.extractor.v1 import enrichments_pb2 as pb
from peerlode_gateway.access import Scope, needs
from peerlode_gateway.shapes import Body, Job, OptionalText, Page, Paging, Services, Shape
from peerlode_gateway.uploads import FILE_BODY, refuse_forms

router = APIRouter(prefix="/enrichments", tags=["profiles"])
LARGEST_UPLOAD = 32_000_000  # the extractor has the limit that counts
_NAME = "Whom the page is about. Without `person`, it joins the right namesake."


class WantedProfile(Body):
    person: str = Field("", description="A peerlode id, a source id or an ORCID.")
    name: str = Field("", description=_NAME)
    url: str = Field("", description="Their page. Without it, their known pages are read, or else one is searched for.")


class NewEnrichment(Body):
    people: list[WantedProfile] = Field([])
    min_papers: int | None = Field(None, ge=1, le=10**6, description="Instead of a list: everyone with so many papers.")


class Enrichment(Shape):
    """The counts say how many of its people have each outcome."""

    job: Job
    people: int
    waiting: int
    attached: int
    review: int
    namesake: int
    none: int
    failed: int


class EnrichedPerson(Shape):
    row: int = Field(description="From 0, in the request's order.")
    person_id: OptionalText
    outcome: Literal["waiting", "attached", "review", "namesake", "none", "failed"]
    page_ids: list[str]
    notes: list[str] = Field(description="What became of each candidate page. They expire.")


@router.post("", status_code=202)
@needs(Scope.WRITE)
def start_enrichment(services: Services, response: Response, enrichment: NewEnrichment) -> Enrichment:
    """Finds and reads people's homepages, and adds what they say to the profiles."""
    return _start(services, response, pb.StartEnrichmentRequest(**enrichment.model_dump()))


@router.post("/uploads", status_code=202, openapi_extra=FILE_BODY)
@needs(Scope.WRITE, largest_body=LARGEST_UPLOAD)
async def upload_page(
    services: Services,
    request: Request,
    response: Response,
    person: Annotated[str, Query(description="Whose page it is.")] = "",
    name: Annotated[str, Query(description=_NAME)] = "",
    filename: Annotated[str, Query(description="Shown as the facts' source.")] = "upload",
    url: Annotated[str, Query(description="Where the page was saved from, for its relative links.")] = "",
) -> Enrichment:
    """The body is an HTML page. Nothing is fetched for it."""
    refuse_forms(request)
    wanted = pb.WantedProfile(person=person, name=name, filename=filename, url=url, upload=await request.body())
    return await run_in_threadpool(_start, services, response, pb.StartEnrichmentRequest(people=[wanted]))


@router.get("")
@needs(Scope.WRITE)
def list_enrichments(services: Services, page: Paging) -> Page[Enrichment]:
    """Newest first."""
    return Page[Enrichment].model_validate(services.enrichments.ListEnrichments(pb.ListEnrichmentsRequest(page=page)))


@router.get("/{job}")
@needs(Scope.WRITE)
def get_enrichment(services: Services, job: str) -> Enrichment:
    """Its progress, and the outcomes so far."""
    return Enrichment.model_validate(services.enrichments.GetEnrichment(pb.GetEnrichmentRequest(id=job)).found)


@router.get("/{job}/people")
@needs(Scope.WRITE)
def list_enriched_people(services: Services, page: Paging, job: str) -> Page[EnrichedPerson]:
    """What became of each person."""
    found = services.enrichments.ListEnrichedPeople(pb.ListEnrichedPeopleRequest(id=job, page=page))
    return Page[EnrichedPerson].model_validate(found)


@router.post("/{job}/cancel")
@needs(Scope.WRITE)
def cancel_enrichment(services: Services, job: str) -> Enrichment:
    """What was attached stays."""
    return Enrichment.model_validate(
        services.enrichments.CancelEnrichment(pb.CancelEnrichmentRequest(id=job)).cancelled
    )


@router.post("/{job}/resume", status_code=202)
@needs(Scope.WRITE)
def resume_enrichment(services: Services, response: Response, job: str) -> Enrichment:
    """Carries on with the people who wait, and tries those again who failed."""
    return _accepted(response, services.enrichments.ResumeEnrichment(pb.ResumeEnrichmentRequest(id=job)).resumed)


def _start(services: Clients, response: Response, request: pb.StartEnrichmentRequest) -> Enrichment:
    return _accepted(response, services.enrichments.StartEnrichment(request).started)


def _accepted(response: Response, enrichment: pb.Enrichment) -> Enrichment:
    response.headers["Location"] = f"/v1{router.prefix}/{enrichment.job.id}"
    return Enrichment.model_validate(enrichment)
