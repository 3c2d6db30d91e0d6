from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from peerlode_core.stubs.disambiguator.v1 import screening_pb2
from peerlode_core.stubs.search.v1 import reviews_pb2 as pb
from peerlode_gateway import review_shapes as shapes
from peerlode_gateway.shapes import Job, Page, Paging, Services, Shape

router = APIRouter(tags=["reviews"])
EXPORT_SECONDS = 3600
ExportFormat = Literal["csv", "xlsx", "html", "hotcrp", "openreview", "openreview-alternates", "cmt", "easychair"]
_CONFIDENTIAL = {"Cache-Control": "no-store"}


class Review(Shape):
    job: Job


@router.post("/reviews", status_code=202)
def start_review(services: Services, request: Request, response: Response, call: shapes.Call) -> Review:
    """Scores, suggests, composes panels or assigns. The job's id is the only key to its result, so keep it secret."""
    fields: dict[str, Any] = call.model_dump()
    own = "min_load", "max_load", "conflicts"
    fields["pool"] = [{name: member.pop(name) for name in own} | {"who": member} for member in fields["pool"]]
    started = services.reviews.StartReview(pb.StartReviewRequest(call=pb.Call(**fields)))
    response.headers.update(_CONFIDENTIAL | {"Location": f"{request.url.path}/{started.job.id}"})
    return Review.model_validate(started)


@router.get("/reviews/{job}")
def get_review(services: Services, response: Response, job: str) -> Review:
    response.headers.update(_CONFIDENTIAL)
    return Review.model_validate(services.reviews.GetReview(pb.GetReviewRequest(id=job)))


@router.post("/reviews/{job}/cancel")
def cancel_review(services: Services, job: str) -> Review:
    """Stops the job, and deletes its result."""
    return Review.model_validate(services.reviews.CancelReview(pb.CancelReviewRequest(id=job)))


@router.get("/reviews/{job}/result")
def get_review_result(services: Services, response: Response, job: str, page: Paging) -> shapes.Result:
    """An item for each manuscript."""
    response.headers.update(_CONFIDENTIAL)
    return shapes.Result.model_validate(services.reviews.GetResult(pb.GetResultRequest(id=job, page=page)).result)


@router.get("/reviews/{job}/exports/{form}", response_class=StreamingResponse)
def export_review(services: Services, job: str, form: ExportFormat) -> StreamingResponse:
    parts = services.reviews.ExportResult(pb.ExportResultRequest(id=job, format=form), EXPORT_SECONDS)
    first = next(parts)
    headers = _CONFIDENTIAL | {"Content-Disposition": f'attachment; filename="{first.filename}"'}
    return StreamingResponse((part.chunk for part in parts), 200, headers, first.media_type)


@router.post("/pools/resolve")
def resolve_pool(services: Services, pool: shapes.Pool) -> Page[shapes.Finding]:
    """Who each entry is, in order. One that is ambiguous has its candidates."""
    entries = [screening_pb2.Entry(**entry.model_dump()) for entry in pool.entries]
    findings = services.screening.FindPeople(screening_pb2.FindPeopleRequest(entries=entries)).findings
    return Page[shapes.Finding].model_validate({"items": findings, "next_cursor": None})


@router.post("/exclusions", status_code=201)
def exclude(services: Services, exclusion: shapes.NewExclusion) -> shapes.Exclusion:
    """Leaves papers out of a person's expertise in every call. They still count for conflicts."""
    made = services.screening.Exclude(screening_pb2.ExcludeRequest(**exclusion.model_dump()))
    return shapes.Exclusion.model_validate(made.exclusion)


@router.get("/exclusions")
def list_exclusions(services: Services, page: Paging) -> Page[shapes.Exclusion]:
    found = services.screening.ListExclusions(screening_pb2.ListExclusionsRequest(page=page))
    return Page[shapes.Exclusion].model_validate(found)


@router.post("/exclusions/{exclusion}/undo")
def undo_exclusion(services: Services, exclusion: str) -> shapes.Exclusion:
    undone = services.screening.UndoExclusion(screening_pb2.UndoExclusionRequest(id=exclusion))
    return shapes.Exclusion.model_validate(undone.exclusion)
