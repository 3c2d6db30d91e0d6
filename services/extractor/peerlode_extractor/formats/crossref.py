"""Crossref works, from the API or the public data file."""

from collections.abc import Iterator
from typing import Any

from peerlode_extractor import identifiers
from peerlode_extractor.entries import Fields
from peerlode_extractor.formats import csl
from peerlode_extractor.syntax.json import JsonFormat, dig, listed


def _entries(work: dict[str, Any]) -> Iterator[Fields]:
    fields = csl.paper(work)
    title, subtitle = fields["title"], csl.first(work.get("subtitle"))
    if title and subtitle and subtitle.lower() not in title.lower():
        fields["title"] = f"{title.rstrip(': ')}{'' if title.endswith(('?', '!', '.')) else ':'} {subtitle}"
    containers = listed(work.get("container-title"))
    if len(containers) > 1 and str(containers[0]).startswith("Lecture Notes"):  # the series, not the book
        fields["venue"] = containers[1]
    cited = (dig(reference, "DOI") for reference in listed(work.get("reference")))
    yield fields | {
        "namespace": "crossref",
        "id": identifiers.doi(work.get("DOI") or ""),
        "venue": fields["venue"] or dig(csl.first(work.get("institution")), "name"),
        "outside_references": [{"source": "doi", "value": doi} for doi in cited if doi],
    }


def _recognises(value: dict[str, Any]) -> bool:
    return "DOI" in value and (isinstance(value.get("title"), list) or "member" in value or "indexed" in value)


JSON = JsonFormat("Crossref", _entries, _recognises)
