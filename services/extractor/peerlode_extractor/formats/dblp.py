"""DBLP XML: the dump, a person's page, or a single record.

Only a numbered name, such as "Wei Lin 0002", has been told apart from its namesakes by DBLP's curators. A name without
a number may gather several people, so it is no id.
"""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from peerlode_extractor import identifiers
from peerlode_extractor.entries import Fields, Person
from peerlode_extractor.syntax.xml import XmlFormat, text

_PAPERS = "article", "inproceedings", "proceedings", "book", "incollection", "phdthesis", "mastersthesis", "data"
_PEOPLE = "www", "person"
_NUMBER = re.compile(r"\s[0-9]{4}$")
# Directories and profiles that a person record links to beside the person's own pages.
_DIRECTORIES = re.compile(
    r"//(?:[\w-]+\.)*(?:orcid\.org|scholar\.google\.|wikidata\.org|wikipedia\.org|zbmath\.org|dl\.acm\.org|d-nb\.info"
    r"|ieeexplore\.ieee\.org|viaf\.org|isni\.org|id\.loc\.gov|mathgenealogy\.org|genealogy\.(?:math|ams)\.|scopus\.com"
    r"|mathscinet\.ams\.org|researcherid\.com|webofscience\.com|publons\.com|researchgate\.net|linkedin\.com"
    r"|twitter\.com|x\.com/|openreview\.net|semanticscholar\.org|arxiv\.org|aclanthology\.org|idref\.fr|github\.com)"
)


def _entries(record: Element) -> Iterator[Fields | Person]:
    if record.tag not in _PEOPLE:
        yield _paper(record)
    elif record.get("key", "").startswith("homepages/") and record.get("publtype") != "disambiguation":
        person = _person(record)
        if person.homepages or person.affiliation or person.orcid or len(person.ids) > 1:
            yield person


def _paper(record: Element) -> Fields:
    authors, links, cited, others = [], [], [], {}
    for child in record:
        if (tag := child.tag) == "author":
            name = child.text or ""
            author = {"name": name[:-5], "id": name} if name[-1:].isdigit() and _NUMBER.search(name) else {"name": name}
            if orcid := child.get("orcid"):
                author["orcid"] = orcid
            authors.append(author)
        elif tag == "ee":
            links.append(child.text or "")
        elif tag == "cite":
            cited.append((child.text or "").replace("...", ""))
        else:
            others[tag] = child
    return {
        "namespace": "dblp",
        "id": record.get("key"),
        "title": text(others.get("title")),
        "year": text(others.get("year")),
        "venue": text(others.get("journal", others.get("booktitle", others.get("school")))),
        "doi": identifiers.doi_link(links),
        "authors": authors,
        "references": cited,
        "other_ids": identifiers.mentioned(*links) if "arxiv.org/" in " ".join(links) else None,
    }


def _person(record: Element) -> Person:
    person = Person("dblp", [])
    for child in record:
        value = text(child).strip()
        if child.tag == "author":
            person.ids.append(value)
        elif child.tag == "url" and "orcid.org/" in value:
            person.orcid = person.orcid or value
        elif child.tag == "url" and child.get("type") != "deprecated" and not _DIRECTORIES.search(value[:200]):
            person.homepages.append(value)
        elif child.tag == "note" and child.get("type") == "affiliation" and not child.get("label"):  # else a former one
            person.affiliation = person.affiliation or value
    return person


XML = XmlFormat("DBLP XML", _entries, dict.fromkeys(("dblp", "dblpperson"), _PAPERS + _PEOPLE))
