from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from peerlode_core.stubs.extractor.v1 import extractor_pb2 as pb
from peerlode_gateway.access import STREAMED, Scope, needs
from peerlode_gateway.shapes import Job, OptionalInt, OptionalText, Page, Paging, Services, Shape
from peerlode_gateway.uploads import FILE_BODY, forward

router = APIRouter(prefix="/imports", tags=["imports"])


class ImportFault(Shape):
    file: OptionalText = Field(description="Inside an archive.")
    line: OptionalInt = Field(description="None if it is about a whole file.")
    cause: str
    skipped: bool = Field(description="Otherwise the record was imported without the faulty part.")


class Import(Shape):
    job: Job
    filename: str
    read: int = Field(description="Papers read so far.")
    skipped: int
    added: int
    updated: int
    unchanged: int
    people: int = Field(description="Records of people, such as DBLP's, which are not counted as read.")
    undone: bool
    problems: list[ImportFault] = Field(description="The first 1,000 skipped records, and as many notes.")


@router.post("", status_code=202, openapi_extra=FILE_BODY)
@needs(Scope.WRITE, largest_body=STREAMED)
async def start_import(
    services: Services,
    request: Request,
    response: Response,
    filename: Annotated[str, Query(description="Shown in reports.")] = "upload",
    source: Annotated[str, Query(description="The namespace of the file's own ids.")] = "",
) -> Import:
    """The body is the file itself, in any format that peerlode reads. The job ends when it is searchable."""
    first = pb.StartImportRequest(filename=filename, source=source)
    started = (await forward(request, services.extractor.StartImport, first)).started
    response.headers["Location"] = f"{request.url.path}/{started.job.id}"
    return Import.model_validate(started)


@router.get("")
@needs(Scope.WRITE)
def list_imports(services: Services, page: Paging) -> Page[Import]:
    """Newest first, without their problems."""
    return Page[Import].model_validate(services.extractor.ListImports(pb.ListImportsRequest(page=page)))


@router.get("/{job}")
@needs(Scope.WRITE)
def get_import(services: Services, job: str) -> Import:
    """An import's progress and counts, and the first 1,000 records that it skipped."""
    return Import.model_validate(services.extractor.GetImport(pb.GetImportRequest(id=job)).found)


@router.post("/{job}/cancel")
@needs(Scope.WRITE)
def cancel_import(services: Services, job: str) -> Import:
    """Stops the reading. What was read stays."""
    return Import.model_validate(services.extractor.CancelImport(pb.CancelImportRequest(id=job)).cancelled)
