"""ORCID's JSON, versions 2 and 3: a whole record, its works, or works in full.

A summary of a work names no authors, so the record's owner stands alone, with their ORCID.
"""

import re
from collections.abc import Iterator
from typing import Any

from peerlode_extractor import identifiers
from peerlode_extractor.entries import Fields, Person
from peerlode_extractor.syntax.json import JsonFormat, dig, listed
from peerlode_extractor.teams import Author, Team, in_order

_MARKS = frozenset(("orcid-identifier", "activities-summary", "put-code", "bulk"))
_SOURCES = {"pmid": "pubmed", "pmc": "pmc", "arxiv": "arxiv", "eid": "scopus", "wosuid": "wos"}


def _entries(record: dict[str, Any]) -> Iterator[Fields | Person]:
    parts = (dig(record, "person", "name", part, "value") for part in ("given-names", "family-name"))
    name = in_order(*parts) or dig(record, "person", "name", "credit-name", "value")
    works = dig(record, "activities-summary", "works") or record.get("works") or record
    for group in listed(works.get("group")):
        if versions := listed(dig(group, "work-summary")):
            yield _paper(max(versions, key=_preference), versions, name)
    for work in [record] if "put-code" in record else [dig(item, "work") for item in listed(record.get("bulk"))]:
        if work:
            yield _paper(work, [work], name)
    if orcid := dig(record, "orcid-identifier", "path"):
        pages = listed(dig(record, "person", "researcher-urls", "researcher-url"))
        yield Person("orcid", [], [dig(page, "url", "value") or "" for page in pages], _employer(record), orcid)


def _preference(version: Any) -> int:
    """Several sources may describe one work, and its owner chooses which is shown."""
    index = str(dig(version, "display-index"))
    return int(index[:9]) if index.isdecimal() else 0


def _paper(work: Any, versions: list[Any], name: str | None) -> Fields:
    known = {
        str(dig(link, "external-id-type")).lower(): dig(link, "external-id-value")
        for version in [*versions, work]
        for link in listed(dig(version, "external-ids", "external-id"))
        if str(dig(link, "external-id-relationship") or "self").lower() == "self"  # else it is the book's or journal's
    }

    def best(*keys: str) -> Any:
        return next(filter(None, (dig(version, *keys) for version in [work, *versions])), None)

    owner = re.search(r"[0-9X-]{19}", str(dig(work, "path")))
    return {
        "namespace": "orcid",
        "id": dig(work, "put-code"),
        "title": best("title", "title", "value"),
        "abstract": best("short-description"),
        "year": best("publication-date", "year", "value"),
        "venue": best("journal-title", "value"),
        "doi": known.get("doi"),
        "authors": _authors(work, name, owner[0] if owner else None),
        "other_ids": identifiers.named(**{source: known.get(kind) for kind, source in _SOURCES.items()}),
    }


def _authors(work: Any, name: str | None, orcid: str | None) -> list[Author]:
    authors = [
        {"name": dig(person, "credit-name", "value") or "", "orcid": dig(person, "contributor-orcid", "path")}
        for person in listed(dig(work, "contributors", "contributor"))
        if str(dig(person, "contributor-attributes", "contributor-role")).lower() != "editor"
    ]
    if not authors:
        return [{"name": name, "orcid": orcid}] if name or orcid else []
    origin = dig(work, "source", "assertion-origin-name", "value") or dig(work, "source", "source-name", "value")
    if all(author["orcid"] != orcid for author in authors) and (owner := Team(authors).find(name or origin or "")):
        owner["orcid"] = owner["orcid"] or orcid
    return authors


def _employer(record: dict[str, Any]) -> str:
    posts = dig(record, "activities-summary", "employments")
    grouped = (item for group in listed(dig(posts, "affiliation-group")) for item in listed(dig(group, "summaries")))
    for post in [*listed(dig(posts, "employment-summary")), *(dig(item, "employment-summary") for item in grouped)]:
        if not dig(post, "end-date"):
            return str(dig(post, "organization", "name") or "")
    return ""


def _recognises(value: dict[str, Any]) -> bool:
    return not _MARKS.isdisjoint(value) or ("path" in value and ("group" in value or "works" in value))


JSON = JsonFormat("ORCID", _entries, _recognises)
