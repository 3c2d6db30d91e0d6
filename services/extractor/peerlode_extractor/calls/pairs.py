"""Files that pair manuscripts with people: bids, conflicts, overrides, forced pairs and earlier assignments."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from peerlode_core import sheets
from peerlode_core.errors import InvalidError
from peerlode_core.people_lists import people, tables
from peerlode_core.sheets import Row

Pair = dict[str, Any]
MOST_ROWS = 2_000_000
_MANUSCRIPT = "paper", "query", "manuscript", "submission #", "submission id", "paper id", "proposal", "forum", "head"
_OWN_ID = "source id", "reviewer id", "user", "tail"
COLUMNS = sheets.Columns(
    {
        "manuscript": (*_MANUSCRIPT, "manuscript id", "proposal id", "pid", "id", "#"),
        "id": _OWN_ID,
        "number": ("member #",),
        **people.HEADERS,
        "bid": ("bid", "preference", "pref", "label", "weight", "score"),
        "constraint": ("constraint", "conflict", "conflict type", "action"),
        "status": ("status", "response", "answer"),
        "declined": ("declined",),
    },
    required=["manuscript", ("id", "number", *people.NAMING)],
)
BIDS = {
    1.0: ("yes", "eager", "very high"),
    0.5: ("maybe", "willing", "high"),
    0.0: ("", "neutral", "none", "not entered", "no bid"),
    -0.5: ("low", "in a pinch"),
    -1.0: ("no", "very low", "not willing"),
}
HOTCRP_CONFLICT = -100
_DECLINED = "declined", "decline", "no", "refused", "rejected"
_KEPT = "", "proposed", "forced", "accepted", "accept", "yes", "invited", "pending"
_CONSTRAINTS = {"1": "forced"} | dict.fromkeys((*tables.NO, "0", "none", "clearconflict", "noconflict"), "")


def read_pairs(source: tables.File, kind: str, manuscripts: Collection[str], members: Collection[str]) -> list[Pair]:
    """`kind` is what a row means unless it says otherwise. The ids tell which way round a file without a header is."""
    with tables.opened(source) as file:
        has_header = sheets.has_header(file, COLUMNS)
        rows = sheets.read(file, COLUMNS) if has_header else _bare_rows(tables.lines_of(file), manuscripts, members)
        pairs = [pair for row in tables.at_most(MOST_ROWS, rows, "rows") for pair in _pairs(row, kind, has_header)]
    strongest = defaultdict[str, float](lambda: 1.0)  # people use numbers on scales of their own
    for pair in pairs:
        strongest[pair["reviewer"]] = max(strongest[pair["reviewer"]], abs(pair["bid"]))
    return [pair | {"bid": pair["bid"] / strongest[pair["reviewer"]]} for pair in pairs]


def _pairs(row: Row, kind: str, has_header: bool) -> Iterator[Pair]:
    cells, bid = row.cells, 0.0
    who = people.of_cells(cells | {"person": ""} if "number" in cells else cells)
    choices = who.get("id"), who.get("email"), who.get("person"), who.get("orcid"), cells.get("number"), who.get("name")
    if not (reviewer := next(filter(None, choices), "")) or not cells["manuscript"]:
        raise InvalidError(f"In {row.place}, the manuscript or the reviewer is missing.")
    if kind == "bid":
        kind, bid = _bid(row)
    elif kind == "conflict":
        stated = cells.get("constraint", "").lower()
        kind = "conflict" if has_header and stated == "1" else _CONSTRAINTS.get(stated, "conflict")
    elif kind == "accepted":
        if (status := cells.get("status", "").lower()) not in (*_DECLINED, *_KEPT):
            raise InvalidError(f"In {row.place}, the status {status[:50]!r} is neither accepted nor declined.")
        kind = "declined" if status in _DECLINED else "forced" if status == "forced" else kind
        for earlier in filter(None, map(str.strip, cells.get("declined", "").split(";"))):
            if earlier.lower() in tables.YES:  # a column of the chair's own, with ticks
                kind = "declined"
            elif earlier.lower() not in tables.NO:
                yield {"manuscript": cells["manuscript"], "reviewer": earlier, "kind": "declined", "bid": 0}
    if kind:
        yield {"manuscript": cells["manuscript"], "reviewer": reviewer, "kind": kind, "bid": bid}


def _bid(row: Row) -> tuple[str, float]:
    if "bid" not in row.cells:
        raise InvalidError("It needs a column named 'bid' or 'preference'.")
    text = " ".join(re.sub(r"^\d - ", "", row.cells["bid"].lower().replace("_", " ")).split())
    if named := [value for value, words in BIDS.items() if text in words]:
        return "bid" * bool(named[0]), named[0]
    value = tables.number(text.rstrip("xyz"))  # HotCRP adds a letter for expertise
    if text == "conflict" or value <= HOTCRP_CONFLICT:
        return "conflict", 0
    if not math.isfinite(value):
        raise InvalidError(f"In {row.place}, the bid {text[:50]!r} is no number, nor yes, maybe, no or conflict.")
    return "bid", value


def _bare_rows(lines: Mapping[int, str], manuscripts: Collection[str], members: Collection[str]) -> list[Row]:
    """OpenReview's lines are paper,user,value, and EasyChair's reviewer,paper,value."""
    separator = max(",;\t", key=next(iter(lines.values()), "").count)
    split = [list(map(sheets.cell_text, next(csv.reader([line], delimiter=separator)))) for line in lines.values()]
    if any(len(cells) < 2 for cells in split):
        raise COLUMNS.missing()
    fits = [sum((cells[first] in manuscripts) + (cells[1 - first] in members) for cells in split) for first in (0, 1)]
    if split and fits[0] == fits[1]:
        raise InvalidError("Its columns cannot be told apart. Add a header line, such as paper,reviewer.")
    first = fits.index(max(fits))
    values = (dict.fromkeys(("bid", "constraint", "status"), cells[2]) if cells[2:] else {} for cells in split)
    return [
        Row(number, {"manuscript": cells[first], "id": cells[1 - first], **value})
        for number, cells, value in zip(lines, split, values, strict=True)
    ]
