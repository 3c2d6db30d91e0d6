"""arXiv: the API's Atom feed, the metadata snapshot, and its own metadata formats for OAI-PMH."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from peerlode_extractor import identifiers, latex, name_lists, teams
from peerlode_extractor.entries import BadRecordError, Fields
from peerlode_extractor.syntax.json import JsonFormat, dig, listed
from peerlode_extractor.syntax.xml import XmlFormat, children, first_text, text


def from_oai(metadata: Element) -> Fields:
    """`arXiv` has an element for each author, and `arXivRaw` the line as it was typed."""
    named = children(metadata)
    authors = [
        _author(teams.in_order(*(first_text(parts, name) for name in ("forenames", "keyname", "suffix"))), parts)
        for team in named.get("authors", ())
        for parts in map(children, team)
    ]
    authors = authors or _typed(first_text(named, "authors"))
    return _paper(authors, *(first_text(named, name) for name in ("id", "title", "abstract", "doi")))


def _feed_entries(entry: Element) -> Iterator[Fields]:
    named = children(entry)
    if "arxiv.org/abs/" not in first_text(named, "id"):
        raise BadRecordError("the entry is no arXiv paper, and may be an error message")
    authors = [_author(first_text(parts, "name"), parts) for parts in map(children, named.get("author", ()))]
    fields = _paper(authors, *(first_text(named, name) for name in ("id", "title", "summary", "doi")))
    yield fields | {"year": first_text(named, "published") or fields["year"]}


def _snapshot_entries(paper: dict[str, Any]) -> Iterator[Fields]:
    authors = [
        {"name": teams.in_order(given, family, *rest[:1]), "affiliation": rest[1:]}
        for family, given, *rest in (parts for parts in listed(paper.get("authors_parsed")) if len(parts) > 1)
    ]
    texts = (paper.get(key) or "" for key in ("id", "title", "abstract", "doi"))
    fields = _paper(authors or _typed(paper.get("authors") or ""), *texts)
    yield fields | {"year": dig(next(iter(listed(paper.get("versions"))), None), "created") or fields["year"]}


def _paper(authors: list[teams.Author], link: str, title: str, abstract: str, doi: str) -> Fields:
    """An id starts with the year and month of the first version. The abstract's formulas stay as they are."""
    own = identifiers.normal("arxiv", link.strip()[:200])
    year = int(own.rpartition("/")[2][:2]) if own else None
    return {
        "namespace": "arxiv",
        "id": own,
        "title": latex.text(title),
        "abstract": abstract,
        "year": year if year is None else year + (1900 if year > 90 else 2000),
        "venue": "arXiv",
        "doi": doi,
        "authors": authors,
    }


def _author(name: str, parts: dict[str, list[Element]]) -> teams.Author:
    return {"name": name, "affiliation": list(map(text, parts.get("affiliation", ())))}


def _typed(line: str) -> list[teams.Author]:
    """In "A. Voss (1), W. Lin (2) ((1) Reef Lab, (2) Kelp Centre)", the numbers name affiliations."""
    team, _, key = " ".join(latex.text(line).split()).partition("((")
    places = dict(re.findall(r"(\d{1,3})\)\s*(.*?)[\s,;]*(?:\((?=\d{1,3}\))|\)$|$)", key[:10_000]))
    authors = name_lists.split(team)
    for author in authors:
        if re.fullmatch(r"(?:[\d, ]|and)+", numbers := author.get("affiliation", "")):
            author["affiliation"] = [places.get(number) for number in re.findall(r"\d+", numbers)]
    return authors


JSON = JsonFormat("arXiv", _snapshot_entries, lambda value: "authors_parsed" in value or "journal-ref" in value)
XML = XmlFormat("arXiv", _feed_entries, {"feed": ["entry"]}, mark="arxiv.org/")
