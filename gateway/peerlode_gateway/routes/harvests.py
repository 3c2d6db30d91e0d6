from typing import Literal

from fastapi import APIRouter, Request, Response
from pydantic import Field

from peerlode_core.stubs.extractor.v1 import harvests_pb2 as pb
from peerlode_gateway.access import Scope, needs
from peerlode_gateway.routes.corrections import WRITER_SECONDS, UndoneImport
from peerlode_gateway.shapes import Body, Job, OptionalText, Page, Paging, Services, Shape

router = APIRouter(prefix="/harvests", tags=["harvests"])


class WantedPerson(Body):
    name: str = ""
    orcid: str = ""
    affiliation: str = Field("", description="Institutions' names or mail domains.")
    author: str = Field("", description="An OpenAlex author id, which settles the matter.")


class NewHarvest(Body):
    provider: Literal["openalex", "crossref"] = "openalex"
    kind: Literal["institution", "author", "venue", "search", "people"]
    query: str = Field("", description="An id, a name, or the words of a search. For people, what to call the list.")
    people: list[WantedPerson] = Field([])
    since: int | None = Field(None, ge=1000, le=9999, description="The first year of publication.")
    limit: int | None = Field(None, ge=1, le=10**9, description="The most papers in one run: 1,000 for a search.")


class Refresh(Body):
    ids: list[str] = Field([], max_length=1000, description="None means every saved harvest.")
    full: bool = Field(False, description="Fetch everything again, not only what is new.")


class Harvest(Shape):
    """The counts are those of its latest run."""

    job: Job
    provider: str
    kind: str
    query: OptionalText
    label: OptionalText
    saved: bool
    refreshed_at: OptionalText
    fetched: int
    available: int
    import_ids: list[str]
    added: int
    updated: int
    unchanged: int
    skipped: int


class AuthorCandidate(Shape):
    id: str
    name: str
    orcid: OptionalText
    works: int
    institutions: list[str]
    topics: list[str]


class HarvestedPerson(Shape):
    row: int
    state: Literal["waiting", "found", "doubtful", "unknown"]
    author: OptionalText
    reason: OptionalText
    candidates: list[AuthorCandidate]


@router.post("", status_code=202)
@needs(Scope.WRITE)
def start_harvest(services: Services, request: Request, response: Response, harvest: NewHarvest) -> Harvest:
    """The same request again is the same harvest. The job ends when its papers are searchable."""
    started = services.harvests.StartHarvest(pb.StartHarvestRequest(**harvest.model_dump())).started
    response.headers["Location"] = f"{request.url.path}/{started.job.id}"
    return Harvest.model_validate(started)


@router.get("")
@needs(Scope.WRITE)
def list_harvests(services: Services, page: Paging) -> Page[Harvest]:
    """Newest first."""
    return Page[Harvest].model_validate(services.harvests.ListHarvests(pb.ListHarvestsRequest(page=page)))


@router.post("/refresh", status_code=202)
@needs(Scope.WRITE)
def refresh_harvests(services: Services, refresh: Refresh) -> Page[Harvest]:
    """Carries on with those that were interrupted, and fetches what is new for the others."""
    refreshed = services.harvests.RefreshHarvests(pb.RefreshHarvestsRequest(**refresh.model_dump()))
    return Page[Harvest].model_validate({"items": refreshed.items, "next_cursor": None})


@router.get("/{job}")
@needs(Scope.WRITE)
def get_harvest(services: Services, job: str) -> Harvest:
    """A harvest, with the counts of its latest run."""
    return Harvest.model_validate(services.harvests.GetHarvest(pb.GetHarvestRequest(id=job)).found)


@router.get("/{job}/people")
@needs(Scope.WRITE)
def list_harvested_people(services: Services, page: Paging, job: str) -> Page[HarvestedPerson]:
    """What became of each row, with the candidates for a doubtful one."""
    found = services.harvests.ListHarvestedPeople(pb.ListHarvestedPeopleRequest(id=job, page=page))
    return Page[HarvestedPerson].model_validate(found)


@router.post("/{job}/cancel")
@needs(Scope.WRITE)
def cancel_harvest(services: Services, job: str) -> Harvest:
    """What was fetched is imported. The harvest is no longer saved."""
    return Harvest.model_validate(services.harvests.CancelHarvest(pb.CancelHarvestRequest(id=job)).cancelled)


@router.post("/{job}/undo")
@needs(Scope.WRITE)
def undo_harvest(services: Services, job: str) -> UndoneImport:
    """Undoes its imports. The harvest is no longer saved."""
    return UndoneImport.model_validate(services.harvests.UndoHarvest(pb.UndoHarvestRequest(id=job), WRITER_SECONDS))
