"""Limits on requests' bodies: on their size, on the memory that they take together, and on a sender who stalls."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from fastapi import HTTPException
from starlette.types import Message, Receive

from peerlode_gateway.access.scopes import overloaded

LARGEST_ANONYMOUS = 1_000_000
MOST_HELD = 400_000_000
PATIENCE_SECONDS = 120  # for the next piece of an upload, and for all of any other body


class Bodies:
    def __init__(self) -> None:
        self._held = 0

    @asynccontextmanager
    async def received(
        self, headers: Mapping[bytes, bytes], receive: Receive, largest: int | None
    ) -> AsyncIterator[Receive]:
        """Reads the body beforehand, unless it is streamed, so that a slow sender keeps nobody else waiting."""
        if largest is None:
            yield _impatient(receive)
            return
        if b"transfer-encoding" in headers:
            raise HTTPException(411, "Send the body with a Content-Length.")
        if (length := int(headers.get(b"content-length", 0))) > largest:
            raise HTTPException(413, f"The body is larger than {largest:,} bytes.")
        pieces, size = deque[Message](), 0

        async def replay() -> Message:
            return pieces.popleft() if pieces else await receive()

        try:
            deadline = asyncio.get_running_loop().time() + PATIENCE_SECONDS
            while length and (not pieces or pieces[-1].get("more_body")):
                pieces.append(await _before(deadline, receive))
                size += (more := len(pieces[-1].get("body", b"")))
                self._held += more
                if self._held > MOST_HELD:
                    raise overloaded("The server is receiving too many large requests.")
            yield replay
        finally:
            self._held -= size


async def _before(deadline: float, receive: Receive) -> Message:
    try:
        async with asyncio.timeout_at(deadline):
            return await receive()
    except TimeoutError:
        raise HTTPException(408, f"The body did not arrive within {PATIENCE_SECONDS} seconds.") from None


def _impatient(receive: Receive) -> Receive:
    """An upload that stalls is taken to have broken off."""
    has_more = True

    async def next_piece() -> Message:
        nonlocal has_more
        try:
            async with asyncio.timeout(PATIENCE_SECONDS if has_more else None):
                message = await receive()
        except TimeoutError:
            return {"type": "http.disconnect"}
        has_more = message.get("more_body", False)
        return message

    return next_piece
