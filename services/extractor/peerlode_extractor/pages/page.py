"""What goes into an extraction, and what comes out."""

from collections.abc import Callable
from dataclasses import dataclass

LEVELS = "phd", "ms", "bs"
PROPERTIES = (
    *("photo", "position", "affiliation", "address", "phone", "fax", "email", "homepage", "interests"),
    *(f"{level}_{part}" for level in LEVELS for part in ("university", "major", "date")),
)
LARGEST_PAGE = 10_000_000  # bytes


@dataclass(frozen=True)
class Page:
    """An HTML page or an image."""

    url: str  # after redirects; "" for a file
    body: bytes
    charset: str | None = None  # from the Content-Type header


Fetch = Callable[[str], Page | None]  # None for whatever cannot be had


@dataclass(frozen=True)
class Value:
    text: str
    confidence: float
    source: str  # the URL of the page that it stands on
    evidence: str  # the text that it came from


@dataclass(frozen=True)
class Profile:
    values: dict[str, Value]  # by property; an absent fact has no key
    text: str  # of every page that was read, a line a block
    publications: tuple[str, ...] = ()  # links to the site's lists of publications
