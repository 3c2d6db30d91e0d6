"""Checks an entry's fields and makes a record of them."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from peerlode_core import ids
from peerlode_core.stubs.common.v1.common_pb2 import Record
from peerlode_extractor.entries import BadRecordError

LONGEST = {"title": 5_000, "abstract": 100_000, "affiliation": 10_000}
LONGEST_OTHER = 1_000
MOST_AUTHORS = 20_000
MOST_REFERENCES = 20_000

_YEAR = re.compile(r"(?<![0-9])(?:1[0-9]|20)[0-9]{2}(?![0-9])")
_CONTROLS = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u00ad\u200b\ufeff]")
_UNDECODED = re.compile("[\ud800-\udfff]")

Note = Callable[[str], None]


def to_record(fields: Any, note: Note) -> Record:
    """A faulty part that the paper can do without is left out and noted."""
    if not isinstance(fields, dict):
        raise BadRecordError("a record must be a JSON object")
    fields = _lower_keys(fields)
    record = Record(**{key: _text(fields, key) for key in ("id", "title", "abstract", "venue")})  # type: ignore[arg-type]
    if not record.title:
        raise BadRecordError("the record has no title")
    record.doi = ids.doi(_text(fields, "doi"))
    if year := _text(fields, "year"):
        if found := _YEAR.search(year):
            record.year = int(found[0])
        else:
            note(f"the year {year[:40]!r} was left out: it needs four digits")
    references = _list(fields, "references", MOST_REFERENCES)
    record.references.extend(dict.fromkeys(filter(None, (_clean(value, "references") for value in references))))
    _add_authors(record, _list(fields, "authors", MOST_AUTHORS) or _list(fields, "author", MOST_AUTHORS), note)
    return record


def _add_authors(record: Record, authors: list[Any], note: Note) -> None:
    taken: set[tuple[str, str]] = set()
    for number, given in enumerate(authors, 1):
        fields = _lower_keys(given) if isinstance(given, dict) else {"name": given}
        values = {key: _text(fields, key) for key in ("name", "affiliation", "orcid", "email", "id") if key in fields}
        if values.get("orcid"):
            values["orcid"] = ids.orcid(values["orcid"]) or ""
            if not values["orcid"]:
                note(f"author {number}'s ORCID was left out: it is not a valid one")
        for key in "id", "orcid":
            if value := values.get(key):
                if (key, value) in taken:
                    note(f"author {number} repeats an earlier author's {key}, which stays with the earlier one")
                    del values[key]
                taken.add((key, value))
        if fields and not (values.get("name") or values.get("id") or values.get("orcid")):
            note(f'author {number} has no "name"')
        record.authors.add(**values)


def _lower_keys(fields: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in fields.items()}


def _list(fields: dict[str, Any], key: str, most: int) -> list[Any]:
    value = fields.get(key) or []
    if not isinstance(value, list):
        raise BadRecordError(f'"{key}" must be a list')
    if len(value) > most:
        raise BadRecordError(f'"{key}" has more than {most:,} items')
    return value


def _text(fields: dict[str, Any], key: str) -> str:
    return _clean(fields.get(key), key)


def _clean(value: Any, key: str) -> str:
    if not isinstance(value, str):
        if value is None:
            return ""
        if key == "affiliation" and isinstance(value, list) and all(isinstance(item, str) for item in value):
            return _clean("; ".join(value), key)
        if type(value) not in (int, float):
            raise BadRecordError(f'"{key}" must be text')
        return str(value).removesuffix(".0")
    if len(value) > (longest := LONGEST.get(key, LONGEST_OTHER)):
        raise BadRecordError(f'"{key}" is longer than {longest:,} characters')
    if not (value.isascii() and value.isprintable()):
        if _UNDECODED.search(value):
            raise BadRecordError(f'"{key}" is not UTF-8')
        value = unicodedata.normalize("NFC", _CONTROLS.sub("", value))
    elif "  " not in value:
        return value.strip()
    return " ".join(value.split())
