"""BibTeX and BibLaTeX."""

import re
from collections.abc import Iterator
from functools import lru_cache

from peerlode_extractor import identifiers, latex
from peerlode_extractor.entries import Fields, Format
from peerlode_extractor.syntax.bibtex import KEY

_VENUES = "journal", "journaltitle", "booktitle", "eventtitle", "school", "institution"


def _entries(fields: dict[str, str]) -> Iterator[Fields]:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    def first(*names: str) -> str:
        return next((fields[name] for name in names if name in fields), "")

    def verbatim(*names: str) -> str:
        return re.sub(r"[\\{}]", "", first(*names))

    team = " ".join(first("author").split())
    names = split_multiple_persons_names(team) if "{" in team else re.split("(?i) and ", team)
    archive = first("archiveprefix", "eprinttype").lower()
    title, subtitle = latex.text(first("title")), latex.text(first("subtitle"))
    yield {
        "namespace": "bibtex",
        "id": fields[KEY],
        "title": f"{title}: {subtitle}" if title and subtitle else title,
        "abstract": latex.text(first("abstract")),
        "year": latex.text(first("year", "date")),
        "venue": re.sub(r"^arXiv preprint.*", "arXiv", latex.text(first(*_VENUES))),
        "doi": verbatim("doi") or identifiers.doi_link([verbatim("url")]),
        "authors": [_name(name) for name in names if name.lower() not in ("", "others")],
        "other_ids": [
            *identifiers.named(pubmed=verbatim("pmid"), pmc=verbatim("pmcid")),
            *identifiers.named(**{archive: verbatim("eprint")} if archive in ("arxiv", "pubmed") else {}),
            *identifiers.mentioned(*map(verbatim, (KEY, "url", "biburl", "journal", "volume", "unique-id"))),
        ],
    }


@lru_cache(maxsize=1 << 14)
def _name(name: str) -> str:
    from bibtexparser.middlewares.names import parse_single_name_into_parts

    if "," not in name:
        return latex.text(name)
    parts = parse_single_name_into_parts(name, strict=False)
    return latex.text(" ".join(parts.first + parts.von + parts.last + parts.jr))


BIBTEX = Format("BibTeX", _entries)
