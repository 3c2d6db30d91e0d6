import asyncio
from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from peerlode_core.stubs.extractor.v1 import extractor_pb2 as pb
from peerlode_gateway.shapes import Job, OptionalInt, OptionalText, Page, Paging, Services, Shape

router = APIRouter(prefix="/imports", tags=["imports"])
UPLOAD_SECONDS = 6 * 3600
_FILE = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


class Problem(Shape):
    file: OptionalText
    line: OptionalInt
    cause: str
    skipped: bool


class Import(Shape):
    job: Job
    filename: str
    read: int
    skipped: int
    added: int
    updated: int
    unchanged: int
    people: int
    undone: bool
    problems: list[Problem]


@router.post("", status_code=202, openapi_extra=_FILE)
async def start_import(
    services: Services,
    request: Request,
    response: Response,
    filename: Annotated[str, Query(description="Shown in reports.")] = "upload",
    source: Annotated[str, Query(description="The namespace of the file's own ids.")] = "",
) -> Import:
    """The body is the file itself, in any format that peerlode reads. The job ends when it is searchable."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "Send the file itself as the body, not as a form.")
    loop, chunks = asyncio.get_running_loop(), request.stream()

    async def next_chunk() -> bytes | None:
        return await anext(chunks, None)

    def messages() -> Iterator[pb.StartImportRequest]:
        yield pb.StartImportRequest(filename=filename, source=source)
        try:
            while (chunk := asyncio.run_coroutine_threadsafe(next_chunk(), loop).result()) is not None:
                yield pb.StartImportRequest(chunk=chunk)
        except ClientDisconnect:
            return
        yield pb.StartImportRequest(end=True)

    started = (await run_in_threadpool(services.extractor.StartImport, messages(), UPLOAD_SECONDS)).started
    response.headers["Location"] = f"{request.url.path}/{started.job.id}"
    return Import.model_validate(started)


@router.get("")
def list_imports(services: Services, page: Paging) -> Page[Import]:
    """Newest first, without their problems."""
    return Page[Import].model_validate(services.extractor.ListImports(pb.ListImportsRequest(page=page)))


@router.get("/{job}")
def get_import(services: Services, job: str) -> Import:
    return Import.model_validate(services.extractor.GetImport(pb.GetImportRequest(id=job)).found)


@router.post("/{job}/cancel")
def cancel_import(services: Services, job: str) -> Import:
    """Stops the reading. What was read stays."""
    return Import.model_validate(services.extractor.CancelImport(pb.CancelImportRequest(id=job)).cancelled)
