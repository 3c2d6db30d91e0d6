"""CSL-JSON, as Zotero, pandoc and DOI content negotiation give it."""

from collections.abc import Iterator
from typing import Any

from peerlode_extractor import identifiers
from peerlode_extractor.entries import Fields
from peerlode_extractor.syntax.json import JsonFormat, dig, listed
from peerlode_extractor.teams import in_order

_MARKS = frozenset(("issued", "container-title", "citation-key"))
_DATES = "issued", "published", "published-print", "published-online", "posted", "approved"


def paper(item: dict[str, Any]) -> Fields:
    """What Crossref's works share with CSL."""
    event = item.get("event-title") or item.get("event")
    return {
        "title": first(item.get("title")),
        "abstract": item.get("abstract"),
        "year": next(filter(None, (_year(item.get(key)) for key in _DATES)), None),
        "venue": first(item.get("container-title")) or (event.get("name") if isinstance(event, dict) else event),
        "doi": item.get("DOI") or item.get("doi"),
        "authors": list(map(_author, listed(item.get("author")))),
    }


def first(value: Any) -> Any:
    return next(iter(listed(value)), None)


def _entries(item: dict[str, Any]) -> Iterator[Fields]:
    fields, link = paper(item), item.get("URL") or ""
    yield fields | {
        "namespace": "csl",
        "id": item.get("id"),
        "venue": fields["venue"] or (item.get("publisher") if item.get("type") in ("thesis", "article") else None),
        "doi": fields["doi"] or identifiers.doi_link([link]),
        "other_ids": [
            *identifiers.named(pubmed=item.get("PMID"), pmc=item.get("PMCID")),
            *identifiers.mentioned(link, *(str(item.get(key) or "") for key in ("note", "number"))),
        ],
    }


def _author(name: Any) -> Any:
    if not isinstance(name, dict):
        return name
    family = in_order(name.get("dropping-particle"), name.get("non-dropping-particle"), name.get("family"))
    return {
        "name": in_order(name.get("given"), family, name.get("suffix")) or name.get("literal") or name.get("name"),
        "affiliation": [
            dig(place, "name") if isinstance(place, dict) else place for place in listed(name.get("affiliation"))
        ],
        "orcid": name.get("ORCID"),
    }


def _year(date: Any) -> Any:
    if not isinstance(date, dict):
        return date
    return first(first(date.get("date-parts"))) or date.get("raw") or date.get("literal") or date.get("year")


def _recognises(value: dict[str, Any]) -> bool:
    if "authors" in value:
        return False
    author = first(value.get("author"))
    named = isinstance(author, dict) and ("family" in author or "literal" in author)
    return named or not _MARKS.isdisjoint(value) or ("type" in value and ("URL" in value or "DOI" in value))


JSON = JsonFormat("CSL-JSON", _entries, _recognises)
