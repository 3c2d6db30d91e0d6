"""OpenAlex works, from the API or the snapshot."""

from collections.abc import Iterator
from typing import Any

from peerlode_extractor import identifiers
from peerlode_extractor.entries import BadRecordError, Fields
from peerlode_extractor.syntax.json import JsonFormat, dig, listed

_NOBODY = "A9999999999", "A5317838346"  # the ids of authors whom OpenAlex has not resolved, or has deleted


def uninverted(index: dict[str, list[int]] | None) -> str:
    """An abstract, from each word's positions."""
    words = {place: word for word, places in (index or {}).items() for place in places}
    if sum(map(len, words.values())) > 1_000_000:
        raise BadRecordError('"abstract" is longer than 1,000,000 characters')
    return " ".join([words[place] for place in sorted(words)])


def _entries(work: dict[str, Any]) -> Iterator[Fields]:
    if not (own := _bare(work.get("id"))).startswith("W") and own:
        raise BadRecordError("the OpenAlex record is not a work")
    known, place = work.get("ids") or {}, work.get("primary_location")
    links = [dig(location, "landing_page_url") or "" for location in listed(work.get("locations"))]
    yield {
        "namespace": "openalex",
        "id": own,
        "title": work.get("title") or work.get("display_name"),
        "abstract": work.get("abstract") or uninverted(work.get("abstract_inverted_index")),
        "year": work.get("publication_year") or work.get("publication_date"),
        "venue": dig(place, "source", "display_name")
        or dig(place, "raw_source_name")
        or dig(work, "host_venue", "display_name"),
        "doi": work.get("doi") or known.get("doi"),
        "authors": list(map(_author, listed(work.get("authorships")))),
        "references": list(map(_bare, listed(work.get("referenced_works")))),
        "other_ids": [
            *identifiers.named(pubmed=known.get("pmid"), pmc=known.get("pmcid"), mag=known.get("mag")),
            *identifiers.mentioned(*(link for link in links if "arxiv.org/" in link)),
        ],
    }


def _author(authorship: dict[str, Any]) -> dict[str, Any]:
    author = authorship.get("author") or {}
    printed = authorship.get("raw_affiliation_strings") or authorship.get("raw_affiliation_string")
    return {
        "name": author.get("display_name") or authorship.get("raw_author_name"),
        "affiliation": printed or [dig(place, "display_name") for place in listed(authorship.get("institutions"))],
        "orcid": authorship.get("raw_orcid") or author.get("orcid"),
        "id": None if (own := _bare(author.get("id"))) in _NOBODY else own,
    }


def _bare(url: str | None) -> str:
    return (url or "").rpartition("/")[2]


def _recognises(value: dict[str, Any]) -> bool:
    own = value.get("id")
    return "authorships" in value or ("authors" not in value and isinstance(own, str) and "//openalex.org/" in own)


JSON = JsonFormat("OpenAlex", _entries, _recognises)
