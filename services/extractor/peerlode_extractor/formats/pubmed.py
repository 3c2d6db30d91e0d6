"""PubMed XML: the baseline and its updates, efetch, and the site's older export."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from peerlode_extractor import identifiers
from peerlode_extractor.entries import BadRecordError, Fields
from peerlode_extractor.syntax.xml import XmlFormat, text
from peerlode_extractor.teams import Author, in_order

_RECORDS = "PubmedArticle", "PubmedBookArticle"
_TITLES = "ArticleTitle", "VernacularTitle", "Book/BookTitle"
_DATES = "Journal/JournalIssue/PubDate/Year", "Journal/JournalIssue/PubDate/MedlineDate", "ArticleDate/Year"


def _entries(record: Element) -> Iterator[Fields]:
    citation = record if record.tag == "MedlineCitation" else record[0]
    article = citation if citation.tag == "BookDocument" else citation.find("Article")
    if article is None:
        raise BadRecordError("the record has no Article")
    known = _ids(record.findall("*/ArticleIdList/ArticleId"))
    located = (text(link) for link in article.findall("ELocationID") if link.get("EIdType") == "doi")
    cited = [_ids(list(reference.iter("ArticleId"))) for reference in record.iter("Reference")]
    cites = (link.findtext("PMID") for link in citation.iter("CommentsCorrections") if link.get("RefType") == "Cites")
    teams = [
        team for team in article.findall("AuthorList") or article.iter("AuthorList") if team.get("Type") != "editors"
    ]
    authors = [_author(author) for team in teams for author in team if author.get("ValidYN") != "N"]
    if authors and (shared := article.find("Affiliation")) is not None:  # before 2014, the first author's stood apart
        authors[0]["affiliation"].append(text(shared))
    titles = (title for path in _TITLES if (title := text(article.find(path))) not in ("", "[Not Available]."))
    sections = article.findall("Abstract/AbstractText") or citation.findall("OtherAbstract[1]/AbstractText")
    yield {
        "namespace": "pubmed",
        "id": citation.findtext("PMID"),
        "title": next(titles, None) or text(article.find("ArticleTitle")),
        "abstract": " ".join(map(text, sections)),
        "year": _first(article, *_DATES, "Book/PubDate/Year"),
        "venue": _first(article, "Journal/Title", "Book/BookTitle") or _first(citation, "MedlineJournalInfo/MedlineTA"),
        "doi": known.get("doi") or next(located, None),
        "authors": authors,
        "references": [*(paper.get("pubmed") for paper in cited), *cites],
        "other_ids": identifiers.named(pmc=known.get("pmc")),
        "outside_references": [{"source": "doi", "value": paper["doi"]} for paper in cited if "doi" in paper],
    }


def _author(author: Element) -> Author:
    given = author.findtext("ForeName") or author.findtext("FirstName") or author.findtext("Initials")
    orcids = (text(found) for found in author.findall("Identifier") if found.get("Source") == "ORCID")
    return {
        "name": in_order(given, author.findtext("LastName"), author.findtext("Suffix"))
        or text(author.find("CollectiveName")),
        "affiliation": list(map(text, author.iter("Affiliation"))),
        "orcid": next(orcids, None),
    }


def _ids(elements: list[Element]) -> dict[str, str]:
    return {element.get("IdType", "pubmed"): element.text for element in elements if element.text}


def _first(element: Element, *paths: str) -> str:
    return next((found for path in paths if (found := text(element.find(path)))), "")


XML = XmlFormat(
    "PubMed XML",
    _entries,
    dict.fromkeys(("PubmedArticleSet", "PubmedBookArticleSet", *_RECORDS), _RECORDS)
    | {"MedlineCitationSet": ["MedlineCitation"]},
)
