"""Manuscripts, from a file of papers, a conference system's sheets, or pasted text."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import IO, Any

from peerlode_core import contact, sheets
from peerlode_core.errors import InvalidError
from peerlode_core.people_lists import people, tables
from peerlode_core.people_lists.people import Entry
from peerlode_core.text import plain
from peerlode_extractor import reading
from peerlode_extractor.cleaning import is_missing, lower_keys
from peerlode_extractor.entries import Fault
from peerlode_extractor.formats import sheet
from peerlode_extractor.records import Found
from peerlode_extractor.syntax.tables import Cells
from peerlode_extractor.unpacking import Unpacker

Manuscript = dict[str, Any]
Notify = Callable[[str], object]
Authors = dict[str, list[Entry]]  # by the manuscript's id
LONGEST_TITLE = 300
MOST_MANUSCRIPTS = 100_000
# What a call's sheet has beyond a sheet of papers.
_EXTRAS = sheets.Columns(
    {
        "title": (*sheet.SPELLINGS["title"], "TI"),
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
        may_be_text = suffix == ".md" or (suffix == ".txt" and not sheets.has_header(file, _EXTRAS))
        if may_be_text and not (text := tables.text_of(file)).startswith("{"):
            return [of_text(text)]
        file.seek(0)
        papers = tables.at_most(MOST_MANUSCRIPTS, _papers(file, source.name, notify), "manuscripts")
        rows, authors = _read_sheets(file, {paper.file for paper in papers if isinstance(paper.given, Cells)})
        found = []
        for number, paper in enumerate(papers, 1):
            manuscript = _manuscript(paper, number)
            worksheet = paper.given.worksheet if isinstance(paper.given, Cells) else ""
            row = rows.get((paper.file, worksheet, paper.line)) or _json_row(paper)
            if row.cells.get("deleted", "").lower() in (*tables.YES, "1"):
                notify(f"Manuscript {manuscript['id']} is left out: the sheet marks it as deleted.")
            else:
                found.append(_with_extras(_with_authors(manuscript, authors), row))
        return found


def with_listed_authors(manuscripts: list[Manuscript], source: tables.File, notify: Notify) -> list[Manuscript]:
    """From a sheet with a row for each author, as HotCRP and EasyChair export it."""
    known = {manuscript["id"] for manuscript in manuscripts}
    with tables.opened(source) as file:
        authors = _authors(sheets.read(file, _AUTHORS))
        if known.isdisjoint(authors):
            raise InvalidError("It names none of the manuscripts' ids.")
    if strays := [repr(key[:50]) for key in authors if key not in known]:
        shown = ", ".join(strays[:10]) + ", ..." * (len(strays) > 10)
        notify(f"{source.name}: the authors of {shown} are left out: no manuscript has such an id.")
    return [_with_authors(manuscript, authors) for manuscript in manuscripts]


def _papers(file: IO[bytes], name: str, notify: Notify) -> Iterator[Found]:
    for item in reading.read(file):
        if isinstance(item, Fault):
            place = ":".join(str(part) for part in (name, item.file, item.line) if part)
            notify(f"{place}: {'skipped' if item.skipped else 'note'}: {item.cause}")
        elif isinstance(item, Found):
            yield item


def _manuscript(paper: Found, number: int) -> Manuscript:
    record = paper.record
    authors = ({field.name: value for field, value in author.ListFields()} for author in record.authors)
    facts = {"title": record.title, "abstract": record.abstract, "year": record.year or None}
    return {"id": record.id or str(number), **facts, "authors": list(filter(None, authors))}


def _read_sheets(file: IO[bytes], names: set[str]) -> tuple[dict[tuple[str, str, int], sheets.Row], Authors]:
    """What the named files have beyond papers: rows by file, worksheet and line, and worksheets of authors."""
    rows, authors = dict[tuple[str, str, int], sheets.Row](), Authors()
    file.seek(0)
    for member in Unpacker(file).members() if names else ():
        if member.name in names:
            content = member.workbook or io.BytesIO(b"".join(member.blocks or ()))
            rows |= {(member.name, row.sheet, row.line): row for row in sheets.read(content, _EXTRAS)}
            if member.workbook:
                with suppress(sheets.NoHeaderError):
                    authors |= _authors(sheets.read(content, _WORKBOOK_AUTHORS))
    return rows, authors


def _json_row(paper: Found) -> sheets.Row:
    """The keys that a call's JSON may have beyond a paper's, as a sheet would give them."""

    def cell(value: Any) -> str:
        if isinstance(value, dict):
            placed = value.get("affiliation") and f"{value.get('name') or 'All'} ({value['affiliation']})"
            return next(
                (str(value[key]) for key in ("id", "orcid", "email") if value.get(key)), placed or value.get("name", "")
            )
        return ";".join(map(cell, value)) if isinstance(value, list) else "" if is_missing(value) else str(value)

    given = lower_keys(paper.given) if type(paper.given) is dict else {}
    return sheets.Row(paper.line, {key: cell(given.get(key)) for key in ("conflicts", "fields", "seats")})


def _authors(rows: Iterable[sheets.Row]) -> Authors:
    found = defaultdict[str, list[Entry]](list)
    for row in rows:
        if not row.cells["manuscript"]:  # as below a merged cell
            raise InvalidError(f"In {row.place}, the manuscript is missing. Each author's row needs its id.")
        found[row.cells["manuscript"]].extend(filter(None, [people.of_cells(row.cells)]))
    return found


def _with_authors(manuscript: Manuscript, authors: Authors) -> Manuscript:
    """A sheet of authors says more than a list of names, but whoever it leaves out stays."""
    fuller = authors.get(manuscript["id"], [])
    names = {author.get("name", "").casefold() for author in fuller}
    others = [author for author in manuscript["authors"] if author.get("name", "?").casefold() not in names]
    return manuscript | {"authors": fuller + others}


def _with_extras(manuscript: Manuscript, row: sheets.Row) -> Manuscript:
    _add_ids(manuscript["authors"], row.cells.get("author_ids", ""))
    _add_unpaired(manuscript["authors"], row.cells)
    return manuscript | {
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
