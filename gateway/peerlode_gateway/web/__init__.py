"""Serves the web page: one document at each of its addresses, and its files. The page itself uses the public API."""

from functools import cache
from pathlib import Path

from fastapi import APIRouter, HTTPException, Response

router = APIRouter(tags=["page"], include_in_schema=False)
_FOLDER = Path(__file__).parent
_SECTIONS = "search", "people", "papers", "topics", "venues", "connections", "reviewers", "queue", "import", "sign-in"
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


@cache
def _assets() -> dict[str, Path]:
    folder = _FOLDER / "assets"
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.suffix in _TYPES}


@router.get("/assets/{name:path}")
async def get_asset(name: str) -> Response:
    if not (path := _assets().get(name)):
        raise HTTPException(404, "The page has no such file.")
    return Response(path.read_bytes(), media_type=_TYPES[path.suffix], headers=_HEADERS)


async def get_page() -> Response:
    return Response((_FOLDER / "index.html").read_bytes(), media_type="text/html", headers=_HEADERS)


for _path in "/", *(f"/{section}{rest}" for section in _SECTIONS for rest in ("", "/{rest:path}")):
    router.add_api_route(_path, get_page)
