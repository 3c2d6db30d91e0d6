from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import StreamingResponse
from google.protobuf.json_format import MessageToDict
from starlette.formparsers import MultiPartParser

from peerlode_core.people_lists.messages import call_message
from peerlode_core.stubs.disambiguator.v1 import screening_pb2
from peerlode_core.stubs.extractor.v1 import calls_pb2
from peerlode_core.stubs.search.v1 import reviews_pb2 as pb
from peerlode_gateway import review_shapes as shapes
from peerlode_gateway.access import Scope, needs
from peerlode_gateway.review_shapes import LARGEST_CALL
from peerlode_gateway.shapes import Job, Page, Paging, Services, Shape

router = APIRouter(tags=["reviews"])
EXPORT_SECONDS = 3600
READING_SECONDS = 300
ExportFormat = Literal["csv", "xlsx", "html", "hotcrp", "openreview", "openreview-alternates", "cmt", "easychair"]
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_EXPORTS: dict[str, Any] = {
    kind: {} for kind in ("text/csv", "text/html", "application/json", "application/xml", _WORKBOOK)
}
_CONFIDENTIAL = {"Cache-Control": "no-store"}
MultiPartParser.spool_max_size = 0  # an uploaded manuscript never spills to the disk


class Review(Shape):
    job: Job


@router.post("/reviews", status_code=202)
@needs(Scope.READ, largest_body=LARGEST_CALL)
def start_review(services: Services, request: Request, response: Response, call: shapes.Call) -> Review:
    """Scores, suggests, composes panels or assigns. The job's id is the only key to its result, so keep it secret."""
    started = services.reviews.StartReview(pb.StartReviewRequest(call=call_message(call.model_dump())))
    response.headers.update(_CONFIDENTIAL | {"Location": f"{request.url.path}/{started.job.id}"})
    return Review.model_validate(started)


@router.post("/reviews/sheets")
@needs(Scope.READ, anonymous=False, largest_body=LARGEST_CALL)
def read_review_sheets(
    services: Services, response: Response, sheets: Annotated[shapes.Sheets, Form(media_type="multipart/form-data")]
) -> shapes.ReadCall:
    """Reads a call's files, and keeps nothing. Add a `task` to the answer's `call`, and start a review with it."""
    request = calls_pb2.ReadCallRequest(text=sheets.text, authors=sheets.author)
    for role, upload in sheets.uploads():
        request.files.add(role=role, name=upload.filename or role, content=upload.file.read())
    read = services.calls.ReadCall(request, READING_SECONDS)
    call: dict[str, Any] = MessageToDict(read.call, preserving_proto_field_name=True)
    call["pool"] = [member.pop("who", {}) | member for member in call.get("pool", ())]
    response.headers.update(_CONFIDENTIAL)
    return shapes.ReadCall.model_validate({"call": {"manuscripts": [], **call}, "notices": list(read.notices)})


@router.get("/reviews/{job}")
@needs(Scope.READ)
def get_review(services: Services, response: Response, job: str) -> Review:
    """The job's progress, or why it failed."""
    response.headers.update(_CONFIDENTIAL)
    return Review.model_validate(services.reviews.GetReview(pb.GetReviewRequest(id=job)))


@router.post("/reviews/{job}/cancel")
@needs(Scope.READ)
def cancel_review(services: Services, job: str) -> Review:
    """Stops the job, and deletes its result."""
    return Review.model_validate(services.reviews.CancelReview(pb.CancelReviewRequest(id=job)))


@router.get("/reviews/{job}/result")
@needs(Scope.READ)
def get_review_result(services: Services, response: Response, job: str, page: Paging) -> shapes.Result:
    """An item for each manuscript."""
    response.headers.update(_CONFIDENTIAL)
    return shapes.Result.model_validate(services.reviews.GetResult(pb.GetResultRequest(id=job, page=page)).result)


@router.get("/reviews/{job}/exports/{form}", response_class=StreamingResponse, responses={200: {"content": _EXPORTS}})
@needs(Scope.READ)
def export_review(services: Services, job: str, form: ExportFormat) -> StreamingResponse:
    """The result as a file: for people, for a spreadsheet, or for a conference system to import."""
    parts = services.reviews.ExportResult(pb.ExportResultRequest(id=job, format=form), EXPORT_SECONDS)
    first = next(parts)
    headers = _CONFIDENTIAL | {"Content-Disposition": f'attachment; filename="{first.filename}"'}
    return StreamingResponse((part.chunk for part in parts), 200, headers, first.media_type)


@router.post("/pools/resolve")
@needs(Scope.READ)
def resolve_pool(services: Services, pool: shapes.Pool) -> Page[shapes.Finding]:
    """Who each entry is, in order. One that is ambiguous has its candidates."""
    entries = [screening_pb2.Entry(**entry.model_dump()) for entry in pool.entries]
    findings = services.screening.FindPeople(screening_pb2.FindPeopleRequest(entries=entries)).findings
    return Page[shapes.Finding].model_validate({"items": findings, "next_cursor": None})


@router.post("/exclusions", status_code=201)
@needs(Scope.WRITE)
def make_exclusion(services: Services, exclusion: shapes.NewExclusion) -> shapes.Exclusion:
    """Leaves papers out of a person's expertise in every call. They still count for conflicts."""
    made = services.screening.Exclude(screening_pb2.ExcludeRequest(**exclusion.model_dump()))
    return shapes.Exclusion.model_validate(made.exclusion)


@router.get("/exclusions")
@needs(Scope.WRITE)
def list_exclusions(services: Services, page: Paging) -> Page[shapes.Exclusion]:
    """Those in force, newest first."""
    found = services.screening.ListExclusions(screening_pb2.ListExclusionsRequest(page=page))
    return Page[shapes.Exclusion].model_validate(found)


@router.post("/exclusions/{exclusion}/undo")
@needs(Scope.WRITE)
def undo_exclusion(services: Services, exclusion: str) -> shapes.Exclusion:
    """The papers count again."""
    undone = services.screening.UndoExclusion(screening_pb2.UndoExclusionRequest(id=exclusion))
    return shapes.Exclusion.model_validate(undone.exclusion)
