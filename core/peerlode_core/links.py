"""Addresses of web pages, from users and from strangers."""

import re

import httpx

from peerlode_core.errors import InvalidError

LONGEST_URL = 2000
_BARE = re.compile(r"[\w-]+(\.[\w-]+)+(:\d+)?([/?#]|$)")
_HOST = re.compile(rb"[a-z0-9_.-]+|[0-9a-f:.]+")


def parse(text: str, base: httpx.URL | None = None) -> httpx.URL:
    """An http or https URL without its fragment. With no `base`, "example.org/~ana" is read as https."""
    text = text.strip()
    if len(text) > LONGEST_URL:
        raise InvalidError(f"A URL has at most {LONGEST_URL:,} characters.")
    try:
        url = base.join(text) if base else httpx.URL(f"https://{text}" if _BARE.match(text) else text)
        if url.userinfo:
            raise InvalidError("A URL with a user name or a password is not accepted.")
        if (
            url.scheme in ("http", "https")
            and url.host
            and _HOST.fullmatch(url.raw_host)
            and 0 < (url.port or 1) < 2**16
        ):
            return url.copy_with(fragment=None, raw_path=url.raw_path)
    except (httpx.InvalidURL, ValueError):
        pass
    raise InvalidError(f"{text[:200]!r} is not an http or https URL.")


def cleaned(text: str) -> str:
    """Or "" if it is no such URL."""
    try:
        return str(parse(text))
    except InvalidError:
        return ""


def identity(text: str) -> str:
    """What the usual spellings of one page's address have in common."""
    url = parse(text)
    path = re.sub(r"/(index\.\w{3,5})?$", "", url.path)
    return f"{url.netloc.decode().removeprefix('www.')}{path}?{url.query.decode()}"
