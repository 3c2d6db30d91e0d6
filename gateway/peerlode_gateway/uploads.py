"""Passes a request's body on to a service as it arrives."""

import asyncio
from collections.abc import Callable, Iterator
from typing import Any

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

UPLOAD_SECONDS = 6 * 3600
FILE_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


def refuse_forms(request: Request) -> None:
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        raise HTTPException(415, "Send the file itself as the body, not as a form.")


async def forward(request: Request, call: Callable[..., Any], first: Any) -> Any:
    """Streams `first`, and then messages of its type with the body's `chunk`s and its `end`."""
    refuse_forms(request)
    loop, chunks = asyncio.get_running_loop(), request.stream()

    async def next_chunk() -> bytes | None:
        return await anext(chunks, None)

    def messages() -> Iterator[Any]:
        yield first
        try:
            while (chunk := asyncio.run_coroutine_threadsafe(next_chunk(), loop).result()) is not None:
                yield type(first)(chunk=chunk)
        except ClientDisconnect:
            return
        yield type(first)(end=True)

    return await run_in_threadpool(call, messages(), UPLOAD_SECONDS)
