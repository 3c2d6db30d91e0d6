"""What a page's links lead to: the person's homepage, their contact and CV pages, their lists of papers."""

import re
from collections.abc import Iterator
from urllib.parse import urldefrag, urlsplit

from peerlode_extractor.pages.document import Document
from peerlode_extractor.pages.markup import resolved
from peerlode_extractor.pages.names import Name
from peerlode_extractor.pages.page import Value

CONTACT = re.compile(r"(?:my )?(?:contact(?: me| info(?:rmation)?| details)?|kontakt|address|reach me)")
VITA = re.compile(
    r"(?:my |short |brief |full |online )?(?:cv|(?:curriculum )?vitae?|r[eé]sum[eé]|bio(?:graphy"
    r"|sketch)?|about(?: me)?|education)"
)
PAPERS = re.compile(r"(?:all |my |selected |full |list of )*(?:publications?|papers)(?: list)?")
_PERSONAL = re.compile(
    r"(?:my |visit )?(?:personal (?:home ?page|web ?site|web ?page|page|site)|home ?page|web ?site|web ?page"
    r"|web|www|url)"
)
_PUBLIC = re.compile(r"https?://[^/\s]+\.[^\W\d]{2,}(?:[:/?#]|$)")  # site generators leave "localhost" in their tags
_NOT_HTML = re.compile(r"\.(?:pdf|ps|gz|docx?|rtf|zip|tex|bib|png|jpe?g|gif|vcf)$", re.IGNORECASE)


def leading_to(kind: re.Pattern[str], document: Document) -> list[str]:
    """The HTML pages of the person's own site that the links' words or file names say are of that kind."""
    own = urlsplit(document.base)
    # On a shared host, what lies outside the page's folder is the department's.
    folder = re.match(r"/~[^/]*|.*/|", own.path)
    found = []
    for link in document.links[:2000]:
        stem = link.href.rstrip("/").rpartition("/")[2].partition(".")[0]
        if kind.fullmatch(_plain(link.text)) or kind.fullmatch(stem.lower()):
            url = urldefrag(resolved(document.base, link.href)).url
            parts = urlsplit(url)
            is_inside = parts.netloc == own.netloc and parts.path.startswith(folder[0] if folder else "")
            is_new = url and url != urldefrag(document.url).url
            if (
                is_inside
                and is_new
                and parts.scheme in ("http", "https", own.scheme)
                and not _NOT_HTML.search(parts.path)
            ):
                found.append(url)
    return list(dict.fromkeys(found))


def homepage_of(document: Document, name: Name, declared: str) -> Value | None:
    """The site that an introducing page points to, or else the page itself."""
    found = _homepages(document, name, declared)
    return next((value for value in found if _PUBLIC.match(value.text) or value.text == document.url != ""), None)


def _homepages(document: Document, name: Name, declared: str) -> Iterator[Value]:
    tags = document.metadata.tags
    own = document.url or tags.get("canonical") or tags.get("og:url", "")
    is_own_site = name.resembles("".join(own.split("/")[2:3])) == 1 or "/~" in own
    for link in [] if is_own_site else document.links[:2000]:
        line = document.lines[link.line] if link.line < len(document.lines) else None
        caption = _plain(line.text.partition(":")[0]) if line and re.match("http|www", link.text) else _plain(link.text)
        url = _PERSONAL.fullmatch(caption) and resolved(document.base, link.href)
        if url and ("personal" in caption or name.resembles(url) > 0.6):
            yield Value(url, 0.8, document.url, f"{link.text} <{link.href}>".strip()[:300])
    yield Value(declared, 0.8, document.url, f"JSON-LD: {declared}"[:300])
    if name.named_in(f"{document.metadata.title} {document.text[:2000]}") > 0.7:
        yield Value(own, 0.9 if is_own_site else 0.6, document.url, "The page's own address")


def _plain(label: str) -> str:
    return " ".join(re.findall(r"\w+", label.lower()))
