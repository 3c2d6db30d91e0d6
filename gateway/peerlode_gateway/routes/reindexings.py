from typing import Literal

from fastapi import APIRouter, Request, Response
from pydantic import Field

from peerlode_core.stubs.search.v1 import search_pb2 as pb
from peerlode_gateway.access import Scope, needs
from peerlode_gateway.shapes import Job, Page, Paging, Services, Shape

router = APIRouter(prefix="/reindexings", tags=["search"])


class Reindexing(Shape):
    job: Job
    reason: Literal["asked", "lost", "erasure"]
    papers: int = Field(description="Copied so far.")


@router.post("", status_code=202)
@needs(Scope.ADMIN)
def start_reindexing(services: Services, request: Request, response: Response) -> Reindexing:
    """Builds the paper index anew. The old one answers, and takes changes, until the new one is complete."""
    started = services.search.StartReindexing(pb.StartReindexingRequest()).reindexing
    response.headers["Location"] = f"{request.url.path}/{started.job.id}"
    return Reindexing.model_validate(started)


@router.get("")
@needs(Scope.ADMIN)
def list_reindexings(services: Services, page: Paging) -> Page[Reindexing]:
    """Rebuilds of the paper index, newest first, with those that search began by itself."""
    return Page[Reindexing].model_validate(services.search.ListReindexings(pb.ListReindexingsRequest(page=page)))


@router.get("/{job}")
@needs(Scope.ADMIN)
def get_reindexing(services: Services, job: str) -> Reindexing:
    """How far a rebuild has come."""
    return Reindexing.model_validate(services.search.GetReindexing(pb.GetReindexingRequest(id=job)).reindexing)


@router.post("/{job}/cancel")
@needs(Scope.ADMIN)
def cancel_reindexing(services: Services, job: str) -> Reindexing:
    """Stops a rebuild that was asked for. The current index stays."""
    return Reindexing.model_validate(services.search.CancelReindexing(pb.CancelReindexingRequest(id=job)).reindexing)
