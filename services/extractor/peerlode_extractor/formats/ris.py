"""RIS, with what Scopus, Ovid, Zotero and EndNote each make of it."""

import re
from collections.abc import Iterator

from peerlode_core import contact
from peerlode_extractor import identifiers, teams
from peerlode_extractor.entries import Fields
from peerlode_extractor.formats import scopus
from peerlode_extractor.syntax.tagged import Grouped, TaggedFormat, Tags

# Ovid: "Voss, Ana; ORCID: http://orcid.org/0000-..., Lin, Wei; ORCID: ...".
_NAMED_ORCID = re.compile(r"(?:^|(?<=org/)|(?<=[0-9X], ))([^;:/0-9]{2,100}); ORCID: \S{0,30}?([0-9X-]{19})")


def _entries(record: Tags) -> Iterator[Fields]:
    tags = record.grouped()
    kind, links, notes = tags.first("TY"), tags.every("UR", "L3", "LK"), tags.every("N1")
    from_pubmed = re.search(r"(?i)pubmed|medline|\bNLM", " ".join(tags.every("DB", "DP")))
    cited = (note for note in notes if note.startswith("References:"))
    yield {
        "namespace": "ris",
        "id": tags.first("ID"),
        "title": tags.first("TI", "T1", "CT", "BT" if kind == "BOOK" else ""),
        "abstract": " ".join(tags.every("AB") or tags.every("N2")),
        "year": tags.first("PY", "Y1", "DA"),
        "venue": tags.first("JF", "T2", "JO", "JA", "J2", "J1", {"BOOK": "", "THES": "PB"}.get(kind, "BT"), "C3"),
        "doi": identifiers.doi(" ".join(tags.every("DO", "DI", "M3"))) or identifiers.doi_link(links),
        "authors": _authors(tags),
        "other_ids": [
            *identifiers.named(pubmed=tags.first("AN") if from_pubmed else tags.first("PM")),
            *identifiers.mentioned(*links, *tags.every("AN", "C2", "JO", "T2")),
        ],
        "outside_references": identifiers.cited_dois([*cited, *tags.every("CR")]),
    }


def _authors(tags: Grouped) -> list[teams.Author]:
    """Addresses are the paper's, not an author's, unless they name one or there is no choice."""
    authors = teams.named("\n".join(tags.every("AU") or tags.every("A1")).split("\n"))
    team, unnamed = teams.Team(authors), []
    for address in tags.every("AD"):
        name, colon, place = address.partition(":")
        if not (colon and team.add_affiliation(name, place)):
            unnamed.append(address)
    parted = list(map(contact.separate, unnamed))
    addresses = {address: () for _, found in parted for address in found}
    places = [place for place, _ in parted if place and not team.find(place)]
    for author in authors if len(places) == 1 or len(authors) == 1 else ():
        author.setdefault("affiliation", list(places))
    for name, orcid in _NAMED_ORCID.findall(" ".join(tags.every("AI"))):
        if owner := team.find(name):
            owner["orcid"] = orcid
    for note in tags.every("N1"):
        if note.startswith("Correspondence Address:"):
            scopus.add_correspondence(note.partition(":")[2], team)
    teams.hand_out(addresses, authors)
    return authors


TAGGED = TaggedFormat(
    "RIS",
    _entries,
    start=re.compile(r"^[ \t]*TY[ \t\xa0]{1,3}-[ \t\xa0]*\w", re.MULTILINE),
    tag=re.compile(r"[\ufeff \t]*([A-Z][A-Z0-9])(?:[ \t\xa0]{1,3}-(?:\s|$)|(?<=ER)[ -]*$)"),
    once=frozenset(("TY",)),
    end="ER",
)
