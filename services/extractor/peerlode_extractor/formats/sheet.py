"""Any spreadsheet with recognisable columns: a lab's own list, a review tool's submissions, a database's export."""

import re
from collections.abc import Iterator

from peerlode_core.sheets import Columns
from peerlode_extractor import identifiers, name_lists, teams
from peerlode_extractor.entries import Fields
from peerlode_extractor.formats import scopus
from peerlode_extractor.syntax.tables import Cells, TableFormat

MOST_AUTHOR_COLUMNS = 30
_HEADERS = {
    "id": "ID|Paper ID|Submission ID|Manuscript ID|Manuscript number|Submission number|Submission #|Paper number"
    "|Paper #|Publication ID|Record ID|Article ID|Citation key|Key|#|Proposal ID|Proposal number"
    "|Application ID|Application number|Paper|Number|No",
    "title": "Title|Paper title|Article title|Document title|Item title|Submission title|Manuscript title"
    "|Title of paper|Titles|Titel|Titre|Titolo|题名|Proposal title|Project title|Application title"
    "|Publication title",
    "authors": "Authors deduped|Author names deduped|Deduped author names|Author full names|Authors|Author(s)|Author"
    "|Author names|Author name|Author list|Creators|Creator|Autoren|Autor|Auteurs|Auteur|Autori|Applicants|Applicant"
    "|Investigators|Principal investigator|PI|PI name",
    "abstract": "Abstract|Abstract note|Paper abstract|Abstracts|Summary|Zusammenfassung|Résumé|Project summary"
    "|Project abstract|Description",
    "year": "Year|Publication year|Pub year|Year published|Year of publication|Publication date|Date published"
    "|Published|Date|Jahr|Année|Anno",
    "venue": "Venue|Journal|Conference|Source title|Journal title|Journal name|Journal/Book|Journal/Conference"
    "|Publication title|Booktitle|Container title|Conference name|Publication|Published in|Zeitschrift|Revue|Revista",
    "doi": "DOI|Paper DOI|Item DOI|DOI link|DOI URL",
    "link": "URL|Link|Article URL",
    "pmid": "PMID",
    "pmcid": "PMCID",
    "arxiv": "arXiv ID|arXiv",
    "references": "References|Internal references|Cited references|Reference IDs",
    "affiliations": "Author affiliations|Author affiliation|Affiliations|Affiliation|Institutions|Institution"
    "|Organizations|Organization|Organisations|Organisation|Host institution|PI institution|Applicant institution",
    "first affiliation": "First author affiliation",
    "emails": "Author emails|Author email|Emails|Email|Email addresses|Email address|PI email|Applicant email"
    "|Contact email",
    "orcids": "Author ORCIDs|ORCIDs|ORCID",
    "author ids": "Author IDs|Author ID",
}
_DETAILS = {"affiliations": "affiliation", "first affiliation": "affiliation", "orcids": "orcid", "author ids": "id"}
_NUMBERED = {
    "name": ("Author {}", "Author {} name", "Author name {}"),
    "affiliation": ("Affiliation {}", "Author {} affiliation", "Institution {}"),
    "email": ("Email {}", "Author {} email"),
    "orcid": ("ORCID {}", "Author {} ORCID"),
}


def _entries(cells: Cells) -> Iterator[Fields]:
    cited = [reference.strip() for reference in re.split(r"[;\n|]|, ?(?=10\.)", cells["references"])]
    own = [reference for reference in cited if "id" in cells and re.fullmatch(r"[\w.:-]{1,100}", reference)]
    yield {
        # People's ids from different sheets must not collide, and have no title to be told apart by.
        "namespace": f"sheet-{cells.fingerprint}" if "author ids" in cells else "sheet",
        "id": cells["id"],
        "title": cells["title"],
        "abstract": cells["abstract"],
        "year": cells["year"],
        "venue": cells["venue"],
        "doi": cells["doi"] or identifiers.doi_link([cells["link"]]),
        "authors": _listed_authors(cells) or _numbered_authors(cells),
        "references": own,
        "other_ids": [
            *identifiers.named(pubmed=cells["pmid"], pmc=cells["pmcid"], arxiv=cells["arxiv"]),
            *identifiers.mentioned(cells["link"]),
        ],
        "outside_references": identifiers.cited_dois(cited),
    }


def _listed_authors(cells: Cells) -> list[teams.Author]:
    """A column with a value for each author is read in their order. One affiliation is everybody's."""
    names = cells["authors"]
    if names.startswith("['"):  # a list as pandas writes it
        names = "; ".join(single or double for single, double in re.findall(r"""'([^']*)'|"([^"]*)\"""", names))
    authors = name_lists.split(re.sub(r"(?<= [A-Z])\.$|(?<= [A-Z]{2})\.$", "", names) if "pmid" in cells else names)
    for column, key in _DETAILS.items():
        values = [value.strip() for value in re.split("[;\n]", cells[column].replace("|c|", ""))]
        if len(values) == 1 and column == "affiliations":
            values *= len(authors)
        elif len(values) != len(authors):
            values = values[: column == "first affiliation"]
        for author, value in zip(authors, values, strict=False):
            author[key] = value or author.get(key)
    addresses = re.findall(r"[^\s;,*<>|]+", cells["emails"])
    addresses = [address for address in addresses if "@" in address]
    if len(addresses) == len(authors):
        for author, address in zip(authors, addresses, strict=True):
            author["email"] = address
    else:
        teams.hand_out(dict.fromkeys(addresses, ()), authors)
    return authors


def _numbered_authors(cells: Cells) -> list[teams.Author]:
    numbers = (number for number in range(1, MOST_AUTHOR_COLUMNS + 1) if cells[f"name {number}"])
    return [{key: cells[f"{key} {number}"] for key in _NUMBERED} for number in numbers]


SPELLINGS = {
    field: f"{headers}|{scopus.HEADERS.get(field, '')}".strip("|").split("|") for field, headers in _HEADERS.items()
}
SPELLINGS |= {
    f"{key} {number}": [header.format(number) for header in headers]
    for key, headers in _NUMBERED.items()
    for number in range(1, MOST_AUTHOR_COLUMNS + 1)
}
TABLE = TableFormat(
    "spreadsheets (CSV or xlsx)",
    _entries,
    Columns(SPELLINGS, required=["title", ("authors", "abstract", "venue", "doi", "name 1")]),
)
