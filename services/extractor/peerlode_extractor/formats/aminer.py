"""AMiner's citation networks: text up to version 9, and JSON since."""

import html
import re
from collections.abc import Iterator
from typing import Any

import orjson

from peerlode_extractor import teams
from peerlode_extractor.entries import BadRecordError, Fields
from peerlode_extractor.formats.openalex import uninverted
from peerlode_extractor.syntax.json import JsonFormat, dig, listed
from peerlode_extractor.syntax.tagged import TaggedFormat, Tags

_MARKS = frozenset(("n_citation", "indexed_abstract", "fos", "_id"))
_BETWEEN_NAMES = re.compile(r",(?! ?(?:Jr|Sr|II|III)\b)")
_GBK_SIGN = re.compile("[¡¦¨][¡-þ]")


def _text_entries(record: Tags) -> Iterator[Fields]:
    tags = record.grouped()
    team = html.unescape(_with_gbk_signs(tags.first("@")))
    authors = teams.named(team.split(";") if ";" in team else _BETWEEN_NAMES.split(team))
    if len(places := tags.first("o").split(";")) == len(authors) and "o" in tags:
        for author, place in zip(authors, places, strict=True):
            author["affiliation"] = place.strip(" -")
    yield {
        "namespace": "aminer",
        "id": tags.first("index").partition("\n")[0],
        "title": _with_gbk_signs(tags.first("*")),
        "abstract": _with_gbk_signs(tags.first("!")),
        "year": tags.first("t", "year").removeprefix("-1"),
        "venue": _with_gbk_signs(tags.first("c", "conf")),
        "authors": authors,
        "references": re.findall(r"[^\s;,]+", " ".join(tags.every("%"))),
    }


def _with_gbk_signs(text: str) -> str:
    """Some of AMiner's files were saved on Chinese Windows, with English text and a few accents: "Vit¨¢nyi"."""
    if text.isascii():
        return text
    return _GBK_SIGN.sub(lambda sign: sign[0].encode("latin-1").decode("gb18030", "replace"), text)


def _json_entries(paper: dict[str, Any]) -> Iterator[Fields]:
    own, venue = paper.get("id") or paper.get("_id"), paper.get("venue")
    if isinstance(index := paper.get("indexed_abstract"), str):  # in the Open Academic Graph
        try:
            index = orjson.loads(index or "{}")
        except orjson.JSONDecodeError:
            raise BadRecordError('"indexed_abstract" is not JSON') from None
    if isinstance(venue, dict):
        venue = venue.get("raw") or venue.get("name_d") or venue.get("name")
    yield {
        "namespace": "mag" if str(own).isdigit() and len(str(own)) < 20 else "aminer",  # versions 11 and 12 are MAG's
        "id": own,
        "title": paper.get("title"),
        "abstract": paper.get("abstract") or uninverted(dig(index, "InvertedIndex")),
        "year": paper.get("year"),
        "venue": venue,
        "doi": paper.get("doi"),
        "authors": list(map(_author, listed(paper.get("authors")))),
        "references": paper.get("references"),
    }


def _author(author: Any) -> Any:
    if not isinstance(author, dict):
        return author
    places = listed(author.get("org") or author.get("orgs") or author.get("affiliation"))
    return {
        "name": author.get("name"),
        "affiliation": [re.sub("#(?:TAB|N|R)#", " ", place) for place in places],
        "orcid": author.get("orcid"),
        "email": author.get("email"),
        "id": author.get("id") or author.get("_id"),
    }


def _recognises(value: dict[str, Any]) -> bool:
    if isinstance(value.get("venue"), dict) or not _MARKS.isdisjoint(value):
        return True
    authors = value.get("authors")
    return isinstance(authors, list) and bool(authors) and isinstance(authors[0], dict) and "org" in authors[0]


JSON = JsonFormat("AMiner", _json_entries, _recognises)
TAGGED = TaggedFormat(
    "AMiner",
    _text_entries,
    start=re.compile(r"^#\*.*\n\s*#(?:@|t|year|index)", re.MULTILINE),
    tag=re.compile(r"\ufeff?#([*@!%]|index|year|conf|citation|arnetid|[tco])"),
    once=frozenset(("*", "@", "index")),
)
