"""Checks a paper's fields, whatever format they came from."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from peerlode_core import contact, ids
from peerlode_core.stubs.common.v1.common_pb2 import Record
from peerlode_core.text import plain
from peerlode_extractor import identifiers, teams
from peerlode_extractor.cleaning import LONGEST_OTHER, clean
from peerlode_extractor.entries import BadRecordError, Fields, Person

MOST_AUTHORS = 20_000
MOST_REFERENCES = 20_000
LARGEST_TEAM_TEXT = 10_000_000  # characters in all affiliations, which a source may give once for many authors

_YEAR = re.compile(r"(?<![0-9])(?:1[0-9]|20)[0-9]{2}(?![0-9])|^(?:19|20)[0-9]{2}(?=[01][0-9](?:[0-3][0-9])?$)")
_PAPER_KEYS = frozenset(Record.DESCRIPTOR.fields_by_name) | {"namespace"}
_AUTHOR_KEYS = frozenset(("name", "affiliation", "orcid", "email", "id"))
_orcid = lru_cache(maxsize=1 << 14)(ids.orcid)

Note = Callable[[str], None]


@dataclass(slots=True)
class Found:
    """A paper in the native format. It has only the fields that are not empty."""

    line: int
    fields: Fields
    file: str = ""  # inside an archive or folder

    @property
    def namespace(self) -> str:
        return str(self.fields.get("namespace", identifiers.NATIVE))

    @property
    def record(self) -> Record:
        return Record(**{key: value for key, value in self.fields.items() if key != "namespace"})

    def key(self) -> str:
        """What makes this the same record when it is imported again.

        An id that counts only inside its file goes with the DOI, or else the title and year, so that two files may
        both have a `smith2020`, and a file that has grown since its last import doubles nothing.
        """
        own, title, year, venue, doi = (str(self.fields.get(k, "")) for k in ("id", "title", "year", "venue", "doi"))
        if own and not identifiers.is_local(self.namespace):
            return own
        if own:
            parts = [own.lower(), doi or f"{plain(title) or title} {year}"]
        else:
            names = (plain(author.get("name", "")) for author in self.fields.get("authors", ()))
            parts = [plain(title) or title, year, venue, doi, *names]
        return "\t" + hashlib.blake2b("\n".join(parts).encode(), digest_size=12).hexdigest()  # no id holds a tab


def to_record(given: Fields, note: Note, has_markup: bool = False) -> Fields:
    """A faulty part that the paper can do without is left out and noted."""
    if not _PAPER_KEYS.issuperset(given):
        given = _lower_keys(given)
    fields: Fields = {}
    for key in "id", "title", "abstract", "year", "venue", "doi":
        if (value := given.get(key)) is not None and (text := clean(value, key, has_markup and key != "id")):
            fields[key] = text
    if "title" not in fields:
        raise BadRecordError("the record has no title")
    if year := fields.get("year"):
        if found := _YEAR.search(year):
            fields["year"] = int(found[0])
        elif fields.pop("year") != "0":
            note(f"the year {year[:40]!r} was left out: it needs four digits")
    if doi := fields.get("doi"):
        fields["doi"] = identifiers.doi(doi)
        if not fields["doi"]:
            del fields["doi"]
            note("the DOI was left out: it is not a valid one")
    if authors := _list(given, "authors", MOST_AUTHORS) or _list(given, "author", MOST_AUTHORS):
        fields["authors"] = _authors(authors, note, has_markup)
    if "\ufffd" in fields["title"] or any("\ufffd" in author.get("name", "") for author in fields.get("authors", ())):
        note("the title or a name has a character that could not be decoded")
    _add_links(fields, given)
    return fields


def to_person(person: Person) -> Person:
    pages = (clean(page, "url") for page in person.homepages[:100] if len(page) <= LONGEST_OTHER)
    return Person(
        person.source,
        [clean(name, "id") for name in person.ids[:100]],
        [page for page in pages if page.startswith(("http://", "https://"))],
        contact.separate(clean(person.affiliation, "affiliation"))[0],
        (person.orcid and _orcid(person.orcid)) or "",
    )


def _add_links(fields: Fields, given: Fields) -> None:
    if references := _list(given, "references", MOST_REFERENCES):
        cited = dict.fromkeys([clean(value, "references") for value in references])
        if cited := list(filter(None, cited)):  # type: ignore[assignment]
            fields["references"] = cited
    namespace = given.get("namespace") or identifiers.NATIVE
    if not (isinstance(namespace, str) and identifiers.SOURCE_NAME.fullmatch(namespace)):
        raise BadRecordError('"namespace" has at most 64 letters, digits, dots, hyphens and underscores')
    others = _list(given, "other_ids", MOST_REFERENCES)
    if (doi := fields.get("doi", "")).startswith("10.48550/arxiv."):
        others = [*others, {"source": "arxiv", "value": doi.removeprefix("10.48550/arxiv.")}]
    if others and (others := _source_ids(others, "other_ids", without=("doi", namespace))):
        fields["other_ids"] = others
    outside = _list(given, "outside_references", MOST_REFERENCES)
    if outside and (outside := _source_ids(outside, "outside_references")):
        fields["outside_references"] = outside
    if namespace != identifiers.NATIVE:
        fields["namespace"] = namespace.lower()


def _source_ids(given: list[Any], key: str, without: tuple[str, ...] = ()) -> list[dict[str, str]]:
    pairs: dict[tuple[str, str], None] = {}
    for pair in given:
        if not isinstance(pair, dict):
            raise BadRecordError(f'"{key}" must hold objects with a "source" and a "value"')
        source = clean(pair.get("source"), key).lower()
        if source and source not in without and (value := identifiers.normal(source, clean(pair.get("value"), key))):
            pairs[source, value] = None
    return [{"source": source, "value": value} for source, value in pairs]


def _authors(given: list[Any], note: Note, has_markup: bool) -> list[dict[str, str]]:
    authors: list[dict[str, str]] = []
    taken, printed, size = set[tuple[str, str]](), dict[str, list[int]](), 0
    for number, fields in enumerate(given, 1):
        if not isinstance(fields, dict):
            fields = {"name": fields}
        elif not _AUTHOR_KEYS.issuperset(fields):
            fields = _lower_keys(fields)
        author: dict[str, str] = {}
        for key, value in fields.items():
            if value is not None and key in _AUTHOR_KEYS and (text := clean(value, key, has_markup)):
                author[key] = text
        authors.append(author)
        if len(author) == 1 and "name" in author:
            continue
        if place := author.get("affiliation"):
            if (size := size + len(place)) > LARGEST_TEAM_TEXT:
                raise BadRecordError(f"the affiliations are longer than {LARGEST_TEAM_TEXT:,} characters in all")
            author["affiliation"], addresses = contact.separate(place)
            for address in addresses:
                printed.setdefault(address, []).append(number - 1)
        if "orcid" in author:
            author["orcid"] = _orcid(author["orcid"]) or ""
            if not author["orcid"]:
                note(f"author {number}'s ORCID was left out: it is not a valid one")
        for key in "id", "orcid", "affiliation":
            if key in author and not author[key]:
                del author[key]
            elif key in author and key != "affiliation":
                if (key, author[key]) in taken:
                    note(f"author {number} repeats an earlier author's {key}, which stays with the earlier one")
                    del author[key]
                else:
                    taken.add((key, author[key]))
        if any(fields.values()) and not ("name" in author or "id" in author or "orcid" in author):
            note(f'author {number} has no "name"')
    if printed:
        teams.hand_out(printed, authors)
    return authors


def _lower_keys(fields: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in fields.items()}


def _list(fields: dict[str, Any], key: str, most: int) -> list[Any]:
    if not (value := fields.get(key)):
        return []
    if not isinstance(value, list):
        raise BadRecordError(f'"{key}" must be a list')
    if len(value) > most:
        raise BadRecordError(f'"{key}" has more than {most:,} items')
    return value
