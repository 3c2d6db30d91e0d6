"""OAI-PMH responses in Dublin Core, as CiteSeerX, BASE and repositories give them, or in arXiv's own formats."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from peerlode_extractor import identifiers
from peerlode_extractor.entries import BadRecordError, Fields
from peerlode_extractor.formats import arxiv
from peerlode_extractor.syntax.xml import XmlFormat, children, first_text, name, text

_REPOSITORIES = {"oai:CiteSeerX.psu:": "citeseerx", "oai:CiteSeerXPSU:": "citeseerx", "oai:arXiv.org:": "arxiv"}
_BEFORE_A_CITATION = re.compile(r" ?;|,? (?:[Vv]ol\b|ISSN)")


def _entries(record: Element) -> Iterator[Fields]:
    if name(record) == "error":
        if (code := record.get("code", "")) != "noRecordsMatch":
            raise BadRecordError(f"the repository answered with the error {code[:40]!r}")
        return
    parts = children(record)
    header = parts["header"][0]
    if header.get("status") == "deleted":
        return
    metadata = parts["metadata"][0][0]
    if name(metadata) in ("arXiv", "arXivRaw"):
        yield arxiv.from_oai(metadata)
    else:
        yield _dublin_core(first_text(children(header), "identifier"), children(metadata))


def _dublin_core(own: str, named: dict[str, list[Element]]) -> Fields:
    def every(*names: str) -> list[str]:
        return [text(element).strip() for tag in names for element in named.get(tag, ())]

    if "title" not in named:
        raise BadRecordError("the record has no Dublin Core title; harvest it with metadataPrefix=oai_dc")
    prefix = next((prefix for prefix in _REPOSITORIES if own.startswith(prefix)), "")
    links = every("doi", "identifier")
    dois = (
        link for link in links if re.match(r"(?i)10\.|doi:|info:doi/|info:eu-repo/semantics/altIdentifier/doi/", link)
    )
    sources = (source for source in every("source") if not re.match(r"https?:|ftp:|[0-9X-]{8,}$|ISSN|10\.", source))
    # CiteSeerX's dates are those of its crawl, then the paper's. Repositories add the day of deposit.
    years = [found[0] for date in every("issued", "year") or every("date") if (found := re.search(r"\b\d{4}\b", date))]
    crawled = _REPOSITORIES.get(prefix) == "citeseerx" and all(len(date) > 4 for date in every("date"))
    return {
        "namespace": _REPOSITORIES.get(prefix, "oai"),
        "id": own.removeprefix(prefix),
        "title": first_text(named, "title"),
        "abstract": first_text(named, "abstract") or max(every("description"), key=len, default=""),
        "year": None if crawled else min(years, default=None),
        "venue": "arXiv" if "arXiv" in prefix else _BEFORE_A_CITATION.split(next(sources, ""))[0][:300],
        "doi": identifiers.doi(next(dois, "")) or identifiers.doi_link(links),
        "authors": list(filter(None, every("creator"))),
        "other_ids": identifiers.mentioned(*links),
    }


XML = XmlFormat(
    "OAI-PMH",
    _entries,
    {"OAI-PMH": ["record", "error"], "records": ["record"], "record": ["record"]},
    mark="openarchives.org/OAI/",
)
