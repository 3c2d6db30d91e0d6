"""Manuscripts, from a file of papers, a conference system's sheets, or pasted text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import IO, Any

import orjson

from peerlode_core import contact, decoding, sheets
from peerlode_core.errors import InvalidError
from peerlode_core.people_lists import people, tables
from peerlode_core.people_lists.people import Entry
from peerlode_core.text import plain
from peerlode_extractor import reading
from peerlode_extractor.entries import Fault
from peerlode_extractor.records import Found

Manuscript = dict[str, Any]
Notify = Callable[[str], object]
LONGEST_TITLE = 300
MOST_MANUSCRIPTS = 100_000
_SHEETS = ".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ""
# What a call's sheet has beyond a sheet of papers.
_EXTRAS = sheets.Columns(
    {
        "title": ("title", "paper title", "submission title", "manuscript title", "proposal title", "project title"),
        "affiliation": ("author affiliations", *people.HEADERS["affiliation"], "institutions", "host institution"),
        "email": ("author emails", "emails", *people.HEADERS["email"], "contact email"),
        "forum": ("forum",),
        "author_ids": ("authorids", "author ids"),
        "conflicts": ("conflicts", "pc conflicts", "collaborators", "conflict domains", "excluded reviewers", "coi"),
        "fields": ("fields", "disciplines"),
        "seats": ("seats", "reviewers needed", "reviews needed", "per paper"),
        "deleted": ("deleted", "withdrawn"),
    },
    required=["title"],
)
_AUTHORS = sheets.Columns(
    {"manuscript": ("submission #", "paper", "submission id", "paper id", "manuscript", "proposal"), **people.HEADERS},
    required=["manuscript", people.NAMING],
)
_WORKBOOK_AUTHORS = sheets.Columns(  # EasyChair's, and not its sheets of bids or conflicts
    {"manuscript": ("submission #",), "corresponding": ("corresponding",), **people.HEADERS},
    required=["manuscript", "corresponding", people.NAMING],
)


def of_text(text: str) -> Manuscript:
    """The first line is the title, if it is short and more follows."""
    title, _, abstract = text.strip().partition("\n")
    is_titled = len(title) <= LONGEST_TITLE
    title, abstract = (title, abstract) if is_titled else ("", text)
    title, abstract = re.sub(r"(?i)^(#+|title:)", "", title), re.sub(r"(?i)^abstract\s*[:.\n]", "", abstract.strip())
    return {"id": "1", "title": title.strip(), "abstract": " ".join(abstract.split()), "authors": []}


def read_manuscripts(source: tables.File, notify: Notify) -> list[Manuscript]:
    """`notify` is told what is left out."""
    suffix = PurePath(source.name).suffix.lower()
    with tables.opened(source) as file:
        is_sheet = suffix in _SHEETS and sheets.has_header(file, _EXTRAS)
        if not is_sheet and suffix in (".txt", ".md") and not (text := tables.text_of(file)).startswith("{"):
            return [of_text(text)]
        rows = sheets.read(file, _EXTRAS) if is_sheet else _json_rows(file)
        extras = tables.at_most(MOST_MANUSCRIPTS, (row for row in rows if row.cells["title"]), "manuscripts")
        authors = _workbook_authors(file) if is_sheet and sheets.is_workbook(file) else {}
        file.seek(0)
        found = tables.at_most(MOST_MANUSCRIPTS, _of_records(file, source.name, notify), "manuscripts")
        found = _with_authors(found, authors)
        return list(_with_extras(found, extras, notify)) if any(len(row.cells) > 1 for row in extras) else found


def add_authors(manuscripts: list[Manuscript], source: tables.File) -> None:
    """From a sheet with a row for each author, as HotCRP and EasyChair export it."""
    with tables.opened(source) as file:
        authors = _authors(file, _AUTHORS)
        if authors.keys().isdisjoint(manuscript["id"] for manuscript in manuscripts):
            raise InvalidError("It names none of the manuscripts' ids.")
    _with_authors(manuscripts, authors)


def _of_records(file: IO[bytes], name: str, notify: Notify) -> Iterator[Manuscript]:
    number = 0
    for item in reading.read(file):
        if isinstance(item, Fault):
            place = ":".join(str(part) for part in (name, item.file, item.line) if part)
            notify(f"{place}: {'skipped' if item.skipped else 'note'}: {item.cause}")
        elif isinstance(item, Found):
            record, number = item.record, number + 1
            authors = ({field.name: value for field, value in author.ListFields()} for author in record.authors)
            facts = {"title": record.title, "abstract": record.abstract, "year": record.year or None}
            yield {"id": record.id or str(number), **facts, "authors": list(filter(None, authors))}


def _json_rows(file: IO[bytes]) -> Iterator[sheets.Row]:
    """The keys that a call's JSON Lines may have beyond a paper's, as a sheet would give them."""

    def cell(value: Any) -> str:
        if isinstance(value, dict):
            placed = value.get("affiliation") and f"{value.get('name') or 'All'} ({value['affiliation']})"
            return next(
                (str(value[key]) for key in ("id", "orcid", "email") if value.get(key)), placed or value.get("name", "")
            )
        return ";".join(map(cell, value)) if isinstance(value, list) else str(value)

    file.seek(0)
    for number, line in enumerate(decoding.lines_of(decoding.decode(decoding.blocks_of(file))), 1):
        with suppress(orjson.JSONDecodeError):  # the reader of papers reports it
            if isinstance(found := orjson.loads(line), dict):
                extras = {
                    key: cell(found[key]) for key in ("conflicts", "fields", "seats") if found.get(key) is not None
                }
                yield sheets.Row(number, {"title": str(found.get("title") or ""), **extras})


def _authors(file: IO[bytes], columns: sheets.Columns) -> dict[str, list[Entry]]:
    found = defaultdict[str, list[Entry]](list)
    for row in sheets.read(file, columns):
        found[row.cells["manuscript"]].extend(filter(None, [people.of_cells(row.cells)]))
    return found


def _workbook_authors(file: IO[bytes]) -> dict[str, list[Entry]]:
    try:
        return _authors(file, _WORKBOOK_AUTHORS)
    except InvalidError:  # it has no such sheet
        return {}


def _with_authors(manuscripts: list[Manuscript], authors: dict[str, list[Entry]]) -> list[Manuscript]:
    """A sheet of authors says more than a list of names, but whoever it leaves out stays."""
    for manuscript in manuscripts:
        if fuller := authors.get(manuscript["id"]):
            names = {author.get("name", "").casefold() for author in fuller}
            manuscript["authors"] = fuller + [
                a for a in manuscript["authors"] if a.get("name", "?").casefold() not in names
            ]
    return manuscripts


def _with_extras(manuscripts: list[Manuscript], rows: list[sheets.Row], notify: Notify) -> Iterator[Manuscript]:
    if len(rows) != len(manuscripts):
        raise InvalidError("Not every row could be read as a manuscript. Mend or delete the others.")
    for manuscript, row in zip(manuscripts, rows, strict=True):
        if row.cells.get("deleted", "").lower() in ("yes", "true", "1", "x", "✔"):
            notify(f"Manuscript {manuscript['id']} is left out: the sheet marks it as deleted.")
            continue
        _add_ids(manuscript["authors"], row.cells.get("author_ids", ""))
        _add_unpaired(manuscript["authors"], row.cells)
        yield manuscript | {
            "id": row.cells.get("forum", "").rpartition("id=")[2] or manuscript["id"],
            "conflicts": people.declared(row.cells.get("conflicts", "")),
            "fields": [field.strip() for field in re.split(r"[\n;|,]", row.cells.get("fields", "")) if field.strip()],
            "seats": tables.whole_number(row, "seats"),
        }


def _add_unpaired(authors: list[Entry], cells: dict[str, str]) -> None:
    """An institution or an address counts for conflicts even if the sheet does not tell which author's it is."""
    places = [place.strip() for place in re.split(r"[;\n]", cells.get("affiliation", ""))]
    for field, values in ("affiliation", places), ("email", contact.separate(cells.get("email", ""))[1]):
        known = {plain(author.get(field, "")) for author in authors}
        authors.extend({field: value} for value in dict.fromkeys(values) if value and plain(value) not in known)


def _add_ids(authors: list[Entry], cell: str) -> None:
    """OpenReview's are profile ids or addresses, in the authors' order."""
    entries = [people.of_text(text) for text in re.findall(r"[^\s|,;\[\]'\"]+", cell)]
    if len(entries) == len(authors):
        authors[:] = [entry | author for entry, author in zip(entries, authors, strict=True)]
    else:
        authors.extend(entries)
