"""MEDLINE, which PubMed's site saves as "PubMed" format and sends to citation managers as .nbib."""

import re
from collections.abc import Iterator

from peerlode_extractor import identifiers
from peerlode_extractor.entries import Fields
from peerlode_extractor.syntax.tagged import TaggedFormat, Tags
from peerlode_extractor.teams import Author


def _entries(record: Tags) -> Iterator[Fields]:
    tags = record.grouped()
    named, authors, latest = "FAU" if "FAU" in tags else "AU", list[Author](), Author()
    for tag, value in record:  # an author's details follow the name
        if tag in (named, "CN", "FIR", "FED"):
            latest = {"name": value, "affiliation": []}
            authors += [latest] if tag in (named, "CN") else []
        elif tag == "AD":
            latest.setdefault("affiliation", []).append(value)
        elif tag == "AUID" and "ORCID" in value:
            latest["orcid"] = value.partition("ORCID")[2].strip(": \n")
    if authors and (early := [value for tag, value in record[: _place_of(named, record)] if tag == "AD"]):
        authors[0]["affiliation"] += early
    dois = (value.removesuffix("[doi]") for value in tags.every("AID", "LID") if value.endswith("[doi]"))
    yield {
        "namespace": "pubmed",
        "id": tags.first("PMID").partition("\n")[0],
        "title": tags.first("TI", "TT", "BTI"),
        "abstract": tags.first("AB", "OAB"),
        "year": tags.first("DP"),
        "venue": tags.first("JT", "TA", "BTI"),
        "doi": re.sub(r"\s", "", next(dois, "")),
        "authors": authors,
        "other_ids": identifiers.named(pmc=tags.first("PMC")),
    }


def _place_of(wanted: str, record: Tags) -> int:
    return next((place for place, (tag, _) in enumerate(record) if tag == wanted), 0)


TAGGED = TaggedFormat(
    "MEDLINE",
    _entries,
    start=re.compile(r"^PMID- [0-9]+\s*\n[A-Z ]{4}- ", re.MULTILINE),
    tag=re.compile(r"\ufeff?(?=[A-Z\s]{4}-\s)([A-Z]+)\s*-"),
    once=frozenset(("PMID",)),
)
