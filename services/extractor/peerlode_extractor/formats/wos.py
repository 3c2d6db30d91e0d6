"""Web of Science, as plain text, tab-delimited text or a workbook."""

import re
from collections.abc import Iterator

from peerlode_core.sheets import Columns
from peerlode_extractor import identifiers, teams
from peerlode_extractor.entries import Fields
from peerlode_extractor.syntax.tables import Cells, TableFormat
from peerlode_extractor.syntax.tagged import TaggedFormat, Tags

# Each tag, and its header in a workbook.
_HEADERS = {
    "TI": "Article Title",
    "AU": "Authors",
    "AF": "Author Full Names",
    "CA": "Group Authors",
    "SO": "Source Title",
    "AB": "Abstract",
    "C1": "Addresses",
    "RP": "Reprint Addresses",
    "EM": "Email Addresses",
    "OI": "ORCIDs",
    "CR": "Cited References",
    "PY": "Publication Year",
    "EA": "Early Access Date",
    "DI": "DOI",
    "PM": "Pubmed Id",
    "UT": "UT (Unique WOS ID)",
}
_AN_ITEM_A_LINE = frozenset(("AU", "AF", "CA", "C1", "CR"))
_ADDRESS = re.compile(r"\s*(?:\[([^\[\]]*)\])?([^;]*);?")
_REPRINT = re.compile(r"([^;()]{1,200})\((?:corresponding|reprint) author\),([^;]*)")


def _text_entries(record: Tags) -> Iterator[Fields]:
    """A table parts with semicolons what the text parts with lines."""
    cells = Cells()
    for tag, value in record:
        if tag in _HEADERS:
            cells[tag] = ("; " if tag in _AN_ITEM_A_LINE else " ").join(filter(None, map(str.strip, value.split("\n"))))
    return _entries(cells)


def _entries(cells: Cells) -> Iterator[Fields]:
    own = identifiers.normal("wos", cells["UT"][:100])
    yield {
        "namespace": "wos",
        "id": own,
        "title": cells["TI"],
        "abstract": cells["AB"],
        "year": cells["PY"] or cells["EA"],
        "venue": cells["SO"],
        "doi": cells["DI"],
        "authors": _authors(cells),
        "other_ids": identifiers.named(pubmed=cells["PM"] or (own.startswith("MEDLINE:") and own)),
        "outside_references": identifiers.cited_dois([cells["CR"].replace("]", " ")]),
    }


def _authors(cells: Cells) -> list[teams.Author]:
    authors = teams.named(f"{cells['AF'] or cells['AU']};{cells['CA']}".replace("[Anonymous]", "").split(";"))
    team, unnamed = teams.Team(authors), []
    for people, place in _ADDRESS.findall(cells["C1"]):
        for name in people.split(";") if people else ():
            team.add_affiliation(name, place.strip().removesuffix("."))
        if place.strip() and not people:
            unnamed.append(place.strip().removesuffix("."))
    # Before 2008, addresses were the paper's and not an author's.
    for author in authors if len(unnamed) == 1 or len(authors) == 1 else ():
        author.setdefault("affiliation", list(unnamed))
    corresponding = [(owner, place) for name, place in _REPRINT.findall(cells["RP"]) if (owner := team.find(name))]
    for owner, place in corresponding:
        owner["affiliation"] = owner.get("affiliation") or [place.strip().removesuffix(".")]
    for name, _, orcid in (pair.rpartition("/") for pair in cells["OI"].split(";")):
        if name and (owner := team.find(name)):
            owner.setdefault("orcid", orcid.replace(" ", ""))
    addresses = [address for address in re.split(r"[;\s]+", cells["EM"].lower()) if "@" in address]
    beside = {authors.index(owner) for owner, _ in corresponding[:10]} if len(addresses) == 1 else ()
    teams.hand_out(dict.fromkeys(addresses, tuple(beside)), authors)
    return authors


TAGGED = TaggedFormat(
    "Web of Science",
    _text_entries,
    start=re.compile(r"^PT [A-Z]\s*\n[A-Z][A-Z0-9] [^ -]", re.MULTILINE),
    tag=re.compile(r"\ufeff?([A-Z][A-Z0-9])(?: |$)"),
    once=frozenset(("PT",)),
    end="ER",
    outside=frozenset(("FN", "VR", "EF")),
)
TABLE = TableFormat(
    "Web of Science",
    _entries,
    Columns({tag: (tag, header) for tag, header in _HEADERS.items()} | {"PT": ["PT"]}, required=["TI", ("UT", "PT")]),
)
