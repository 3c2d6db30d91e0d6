"""Pool files: a list of persons, one a line, or a spreadsheet."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from peerlode.calls import people, tables
from peerlode.calls.people import Entry
from peerlode.output import messages
from peerlode_core import sheets
from peerlode_core.errors import InvalidError

if TYPE_CHECKING:
    from peerlode.api import Api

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
_IDENTITY = "id", "person", "orcid", "email", "name", "affiliation"
_FOOTER = re.compile(r"(?i)(grand )?totals?:?|sum|```")
_WITH_LOAD = re.compile(r"(\S+)[,;\t]\s*(\d{1,3})")  # OpenReview's user,max


def read_pool(path: Path) -> list[Entry]:
    with tables.opened(path) as file:
        if sheets.has_header(file, COLUMNS):
            # EasyChair's workbook also has sheets of authors and of submissions.
            rows = [row for row in sheets.read(file, COLUMNS) if "paper" not in row.cells]
            naming = [row for row in rows if any(field in row.cells for field in people.NAMING)]
            members = [_of_row(row) for row in naming or rows if not _is_footer(row)]
        else:
            members = list(map(_of_line, tables.lines_of(file)))
        if not members:
            raise InvalidError("It names nobody.")
    return members


def resolve_pool(api: "Api", members: list[Entry]) -> dict[str, str]:
    """The peerlode id of each member who is found, with what the pool calls them. Reports the others."""
    entries = [{field: member[field] for field in _IDENTITY if field in member} for member in members]
    findings = api.post("/v1/pools/resolve", {"entries": entries})["items"]
    labels = [next((entry[field] for field in _IDENTITY if field in entry), "") for entry in entries]
    report_unidentified("In the pool", zip(labels, findings, strict=True))
    found = [
        (finding["person"]["id"], label) for label, finding in zip(labels, findings, strict=True) if finding["person"]
    ]
    return dict(found[::-1])


def report_unidentified(where: str, findings: Iterable[tuple[str, Any]]) -> None:
    for label, finding in findings:
        if finding["state"] == "unknown":
            messages.print(f"{where}, {label} is not in the network.", style="yellow")
        elif finding["state"] == "ambiguous":
            messages.print(
                f"{where}, {label} is ambiguous. Give an id, ORCID or institution; it may be:", style="yellow"
            )
            for one in finding["candidates"]:
                facts = one["id"], one["name"], f"{one['paper_count']} paper{'s' * (one['paper_count'] != 1)}"
                messages.print("  " + ", ".join(filter(None, (*facts, one["affiliation"]))))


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
