"""Answers that are files, sent as they are made."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TypeVar

from fastapi.responses import StreamingResponse

T = TypeVar("T")
_MEDIA_TYPES = {
    "bib": "application/x-bibtex; charset=utf-8",
    "csv": "text/csv; charset=utf-8",
    "graphml": "application/graphml+xml",
    "jsonl": "application/x-ndjson",
    "jsonld": "application/ld+json",
    "ttl": "text/turtle; charset=utf-8",
    "vcf": "text/vcard; charset=utf-8",
}


def described(*suffixes: str) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`, for files of these kinds."""
    kinds = (_MEDIA_TYPES[suffix].partition(";")[0] for suffix in suffixes)
    content = {kind: {"schema": {"type": "object" if kind.endswith("+json") else "string"}} for kind in kinds}
    return {200: {"description": "The file.", "content": content}}


def begun(pieces: Iterator[T]) -> Iterator[T]:
    """Fetches the first now, while a failure can still be answered as a problem."""
    first = next(pieces, None)
    return pieces if first is None else chain([first], pieces)


def file(name: str, chunks: Iterable[bytes]) -> StreamingResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(chunks, 200, headers, _MEDIA_TYPES[name.partition(".")[2]])
