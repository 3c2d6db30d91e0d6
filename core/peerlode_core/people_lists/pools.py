"""Pool files: a list of persons, one a line, or a spreadsheet."""

import re

from peerlode_core import sheets
from peerlode_core.errors import InvalidError
from peerlode_core.people_lists import people, tables
from peerlode_core.people_lists.people import Entry

MOST_ROWS = 200_000
COLUMNS = sheets.Columns(
    {
        "id": ("source id", "id", "reviewer id", "member #", "#", "user", "profile id", "openreview id", "person id"),
        **people.HEADERS,
        "max_load": ("max load", "maximum load", "max", "max papers", "max reviews", "quota", "capacity"),
        "min_load": ("min load", "minimum load", "min", "min papers", "min reviews"),
        "conflicts": ("conflicts", "collaborators", "conflicts of interest", "conflict domains", "coi"),
        "paper": ("submission #",),
    },
    required=[("id", *people.NAMING)],
)
IDENTITY = "id", "person", "orcid", "email", "name", "affiliation"
_FOOTER = re.compile(r"(?i)(grand )?totals?:?|sum|```")
_WITH_LOAD = re.compile(r"(\S+)[,;\t]\s*(\d{1,3})")  # OpenReview's user,max


def read_pool(source: tables.File) -> list[Entry]:
    """Each member has some of the fields in IDENTITY, and perhaps `min_load`, `max_load` and `conflicts`."""
    with tables.opened(source) as file:
        if sheets.has_header(file, COLUMNS):
            # EasyChair's workbook also has sheets of authors and of submissions.
            rows = [
                row for row in tables.at_most(MOST_ROWS, sheets.read(file, COLUMNS), "rows") if "paper" not in row.cells
            ]
            naming = [row for row in rows if any(field in row.cells for field in people.NAMING)]
            members = [_of_row(row) for row in naming or rows if not _is_footer(row)]
        else:
            members = list(map(_of_line, tables.at_most(MOST_ROWS, tables.lines_of(file).values(), "lines")))
        if not members:
            raise InvalidError("It names nobody.")
    return members


def _is_footer(row: sheets.Row) -> bool:
    words = " ".join(cell for field, cell in row.cells.items() if not field.endswith("_load"))
    return _FOOTER.fullmatch(words.strip()) is not None


def _of_row(row: sheets.Row) -> Entry:
    member = people.of_cells(row.cells)
    if not member.keys() - {"affiliation"}:
        raise InvalidError(f"In {row.place}, there is no id, ORCID, e-mail address or name.")
    loads = {field: load for field in ("min_load", "max_load") if (load := tables.whole_number(row, field)) is not None}
    conflicts = people.declared(row.cells.get("conflicts", ""))
    return member | loads | ({"conflicts": conflicts} if conflicts else {})


def _of_line(line: str) -> Entry:
    if found := _WITH_LOAD.fullmatch(line):
        return people.of_text(found[1]) | {"max_load": int(found[2])}
    member = people.of_text(line)
    # Some sources' ids look like names.
    return member | {"id": line} if member == {"name": line} else member
