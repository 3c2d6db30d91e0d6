"""What sources call a paper, in one spelling each."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

NATIVE = "native"
SOURCE_NAME = re.compile(r"[\w.-]{1,64}")
# Ids that count only inside their file. Many OAI repositories keep their software's default name.
_LOCAL = frozenset(("bibtex", "csl", "endnote", "oai", "ris", "sheet"))
# Namespaces that mean the same everywhere, and so keep their name whatever source an import is given.
PUBLIC = frozenset(("arxiv", "citeseerx", "crossref", "dblp", "mag", "openalex", "orcid", "pubmed", "scopus", "wos"))

_DOI = re.compile(r"10\.(?<![\w.]...)[0-9]+(?:\.[0-9]+)*/\S+")
_ARXIV = r"[0-9]{4}\.[0-9]{4,5}|[a-z-]{2,20}(?:\.[A-Z]{2})?/[0-9]{7}"
_SPELLINGS = {
    "arxiv": re.compile(rf"(?:.*[:/])??({_ARXIV})(?:v[0-9]+)?(?:\.pdf)?"),
    "pubmed": re.compile(r"(?:.*[:/ ])?([1-9][0-9]{0,8})/?"),
    "pmc": re.compile(r"(?i)(?:.*[:/ ])?(?:PMC)?([1-9][0-9]{0,9})(?:\.[0-9])?/?"),
    "openalex": re.compile(r"(?:.*/)?(W[0-9]+)"),
    "scopus": re.compile(r"(2-s2\.0-[0-9]+)"),
    "wos": re.compile(r"(?:(?:WOS|ISI):)?([A-Z]*:?[0-9A-Z]{6,})"),
}
_MENTIONS = {
    "arxiv": re.compile(rf"(?im:arxiv(?:\.org/(?:abs|pdf)/|[:.] ?)|^abs/)({_ARXIV})"),
    "pubmed": re.compile(r"(?:PMID:? ?|pubmed\.ncbi\.nlm\.nih\.gov/|nih\.gov/pubmed/|MEDLINE:)([0-9]+)"),
    "pmc": re.compile(r"\b(PMC[0-9]+)"),
    "scopus": re.compile(r"(2-s2\.0-[0-9]+)"),
    "wos": re.compile(r"\b((?:WOS|ISI):[0-9A-Z]{15})"),
    "dblp": re.compile(r"(?m)(?:^DBLP:|dblp\.(?:org|uni-trier\.de)/rec/(?:bib/)?)([\w/-]+)"),
}


def is_local(namespace: str) -> bool:
    return namespace in _LOCAL or namespace.startswith("sheet-")


def doi(text: str) -> str:
    """The first DOI in the text, or "". A placeholder such as "n/a" must not make two papers one."""
    found = _DOI.search(unquote(text) if "%" in text and text.startswith("http") else text)
    return found[0].rstrip(".,;").lower() if found else ""


def handle(text: str) -> str:
    """A DOI is one kind of handle, and some proceedings give another in its place."""
    return text.lower() if re.fullmatch(r"https?://hdl\.handle\.net/\S+/\S+", text) else ""


def doi_link(links: Iterable[str]) -> str:
    """Only a resolver's URL counts: another may go on after the DOI that it holds."""
    for link in links:
        if "doi.org/10." in link or "doi.ieeecomputersociety.org/10." in link:
            return link
    return ""


def normal(source: str, value: str) -> str:
    """Empty if the value cannot be an id of that source."""
    if source == "doi":
        return doi(value)
    if source not in _SPELLINGS:
        return value
    if not (found := _SPELLINGS[source].fullmatch(value)):
        return ""
    if source == "arxiv":
        return re.sub(r"\.[A-Z]{2}/", "/", found[1])
    prefix = "PMC" if source == "pmc" else "WOS:" if source == "wos" and ":" not in found[1] else ""
    return prefix + found[1]


def named(**values: object) -> list[dict[str, object]]:
    return [{"source": source, "value": value} for source, value in values.items() if value]


def mentioned(*texts: str) -> list[dict[str, object]]:
    """The ids in links and notes about the paper itself."""
    text = "\n".join(filter(None, texts))
    return named(**{source: found[1] for source, pattern in _MENTIONS.items() if (found := pattern.search(text))})


def cited_dois(citations: Iterable[str]) -> list[dict[str, object]]:
    return [{"source": "doi", "value": found[0]} for text in citations for found in _DOI.finditer(text)]
