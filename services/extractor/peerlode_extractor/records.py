"""Checks a paper's fields, whatever format they came from."""

import hashlib
import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from peerlode_core import contact, ids
from peerlode_core.stubs.common.v1.common_pb2 import Record
from peerlode_core.text import plain
from peerlode_extractor import authors, identifiers
from peerlode_extractor.cleaning import (
    LONGEST_OTHER,
    SURELY_SHORT,
    UNDECODED,
    are_clean,
    check_length,
    clean,
    is_missing,
    lower_keys,
)
from peerlode_extractor.entries import BadRecordError, Fields, Note, Person
from peerlode_extractor.teams import MOST_AUTHORS

MOST_REFERENCES = 20_000

_YEAR = re.compile(r"(?<![0-9])(?:1[0-9]|20)[0-9]{2}(?![0-9])|^(?:19|20)[0-9]{2}(?=[01][0-9](?:[0-3][0-9])?$)")
_THOUSANDS = re.compile(r"(?<=^[12])[,. ](?=[0-9]{3}$)")
_PAPER_KEYS = frozenset(Record.DESCRIPTOR.fields_by_name) | {"namespace"}
_TEXTS = "id", "title", "abstract", "year", "venue", "doi"
_ARXIV_DOI = "10.48550/arxiv."


@dataclass
class Found:
    """A paper in the native format. It has only the fields that are not empty."""

    line: int
    fields: Fields
    file: str = ""  # inside an archive or folder
    given: Any = field(default=None, compare=False, repr=False)  # the record as its syntax parsed it

    @property
    def namespace(self) -> str:
        return str(self.fields.get("namespace", identifiers.NATIVE))

    @property
    def record(self) -> Record:
        return Record(**{key: value for key, value in self.fields.items() if key != "namespace"})

    @cached_property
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
        given = lower_keys(given)
    fields: Fields = {key: value for key in _TEXTS if (value := given.get(key)) or value == 0}
    if type(year := fields.get("year")) is int:
        fields["year"] = str(year)
    if not are_clean(fields.values()):
        texts = ((key, clean(value, key, has_markup and key not in ("id", "doi"))) for key, value in fields.items())
        fields = {key: text for key, text in texts if text}
    elif len("".join(fields.values())) > SURELY_SHORT:
        for key, text in fields.items():
            check_length(text, key)
    if "title" not in fields:
        raise BadRecordError("the record has no title")
    if UNDECODED in fields["title"]:
        note("the title has a character that could not be decoded")
    if year := fields.get("year"):
        fields["year"] = _year(year)
        if not fields["year"]:
            del fields["year"]
            if year != "0":
                note(f"the year {year[:40]!r} was left out: it needs four digits")
    if doi := fields.get("doi"):
        fields["doi"] = identifiers.doi(doi) or identifiers.handle(doi)
        if not fields["doi"]:
            del fields["doi"]
            note("the DOI was left out: it is not a valid one")
    if (given.get(key := "authors") or given.get(key := "author")) and (team := _list(given, key, MOST_AUTHORS)):
        fields["authors"] = authors.checked(team, note, has_markup)
    _add_links(fields, given)
    return fields


def to_person(person: Person) -> Person:
    pages = (clean(page, "url") for page in person.homepages[:100] if len(str(page)) <= LONGEST_OTHER)
    return Person(
        person.source,
        [clean(name, "id") for name in person.ids[:100]],
        [page for page in pages if page.startswith(("http://", "https://"))],
        contact.separate(clean(person.affiliation, "affiliation"))[0],
        ids.orcid(clean(person.orcid, "orcid")) or "",
    )


@lru_cache(maxsize=1 << 12)
def _year(date: str) -> int | None:
    return int(found[0]) if (found := _YEAR.search(_THOUSANDS.sub("", date))) else None


@lru_cache(maxsize=1 << 8)
def _namespace(name: str) -> str:
    if not identifiers.SOURCE_NAME.fullmatch(name):
        raise BadRecordError('"namespace" has at most 64 letters, digits, dots, hyphens and underscores')
    return name.lower()


def _add_links(fields: Fields, given: Fields) -> None:
    namespace = _namespace(str(given.get("namespace") or identifiers.NATIVE))
    if given.get("references"):
        cited = _list(given, "references", MOST_REFERENCES)
        if not are_clean(cited) or max(map(len, cited)) > SURELY_SHORT:
            cited = [text for value in cited if (text := clean(value, "references"))]
        if cited:
            fields["references"] = list(dict.fromkeys(cited))
    others = given.get("other_ids") and _list(given, "other_ids", MOST_REFERENCES)
    if fields.get("doi", "").startswith(_ARXIV_DOI):
        others = [*(others or ()), {"source": "arxiv", "value": fields["doi"].removeprefix(_ARXIV_DOI)}]
    if others and (others := _source_ids(others, "other_ids", without=("doi", namespace))):
        fields["other_ids"] = others
    if given.get(key := "outside_references") and (outside := _source_ids(_list(given, key, MOST_REFERENCES), key)):
        fields[key] = outside
    if namespace != identifiers.NATIVE:
        fields["namespace"] = namespace


def _source_ids(given: list[Any], key: str, without: tuple[str, ...] = ()) -> list[dict[str, str]]:
    pairs: dict[tuple[str, str], None] = {}
    for pair in given:
        if not isinstance(pair, dict):
            raise BadRecordError(f'"{key}" must hold objects with a "source" and a "value"')
        source = clean(pair.get("source"), key).lower()
        if source and source not in without and (value := identifiers.normal(source, clean(pair.get("value"), key))):
            pairs[source, value] = None
    return [{"source": source, "value": value} for source, value in pairs]


def _list(fields: dict[str, Any], key: str, most: int) -> list[Any]:
    if is_missing(value := fields[key]):
        return []
    if not isinstance(value, list):
        raise BadRecordError(f'"{key}" must be a list')
    if len(value) > most:
        raise BadRecordError(f'"{key}" has more than {most:,} items')
    return value
