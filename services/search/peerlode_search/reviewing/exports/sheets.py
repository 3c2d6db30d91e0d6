"""A result as rows, and as a workbook. The first row of each table is its header."""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from peerlode_core.errors import TooLargeError
from peerlode_core.stubs.search.v1.reviews_pb2 import Match, Outcome, Result
from peerlode_search.reviewing.exports import wording

Rows = Iterator[Sequence[Any]]
COLUMNS = "query", "person", "source_id", "name", "score"
MOST_CELLS, MOST_COLUMNS = 3_000_000, 16_000
_DETAILS = "email", "verdict", "reasons", "evidence"
_OF_TASK = {"assignments": ("status", "alternates", "declined"), "panels": ("fields", "uncovered_fields")}
_WIDE = {"name": 24, "email": 28, "title": 50, "verdict": 16} | dict.fromkeys(("reasons", "evidence", "candidates"), 70)


def pairs(result: Result) -> Rows:
    """Best first for each manuscript."""
    if result.task == "affinity":
        yield from _scores(result)
        return
    extras = _OF_TASK.get(result.task, ())
    yield *COLUMNS, *_DETAILS, *extras
    for outcome in result.items:
        for match in outcome.matches:
            more = {
                "status": match.status,
                "alternates": [alternate.reviewer.source_id for alternate in outcome.alternates],
                "declined": list(outcome.declined),
                "fields": list(match.fields),
                "uncovered_fields": list(outcome.uncovered_fields),
            }
            yield *_pair(outcome, match), *(more[name] for name in extras)


def workbook(result: Result) -> list[bytes]:
    from xlsxwriter import Workbook

    tables: dict[str, Iterable[Sequence[Any]]] = {
        result.task: _matrix(result) if result.task == "affinity" else pairs(result),
        "alternates": _others(result, "alternates"),
        "set aside": _others(result, "set_aside"),
        "pool": _pool(result),
        "unidentified authors": _authors(result),
        "notes": [("note",), *((line,) for line in (*result.rules, *result.notices))],
    }
    file = io.BytesIO()  # in memory, since a temporary file would put the call on the disk
    with Workbook(file, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}) as book:
        bold = book.add_format({"bold": True})
        for name, table in tables.items():
            header, *rows = table
            if rows or name == result.task:
                sheet = book.add_worksheet(name.capitalize())
                sheet.freeze_panes(1, 1)
                for column, title in enumerate(header):
                    sheet.set_column(column, column, _WIDE.get(title, 14))
                for number, row in enumerate([header, *rows]):
                    for column, value in enumerate(row):
                        value = "; ".join(value) if isinstance(value, list) else value
                        write = sheet.write_string if isinstance(value, str) else sheet.write_number
                        write(number, column, value, None if number else bold)
    return [file.getvalue()]


def _pair(outcome: Outcome, match: Match) -> Sequence[Any]:
    one, why = match.reviewer, (match.verdict, wording.reasons(match), wording.evidence(match))
    return outcome.id, one.person, one.source_id, one.name, match.score, one.email, *why


def _scores(result: Result) -> Rows:
    has_email = any(one.email for one in result.reviewers)
    yield *COLUMNS, *["email"] * has_email
    people = [((one.person, one.source_id, one.name), [one.email] * has_email) for one in result.reviewers]
    for outcome in result.items:
        name, scores = outcome.id, list(outcome.scores)
        for place in sorted(range(len(scores)), key=scores.__getitem__, reverse=True):
            yield name, *people[place][0], round(scores[place], 5), *people[place][1]


def _matrix(result: Result) -> Rows:
    if len(result.reviewers) > MOST_COLUMNS or len(result.reviewers) * len(result.items) > MOST_CELLS:
        raise TooLargeError(f"A workbook holds at most {MOST_CELLS:,} scores. Ask for CSV.")
    yield "query", *(one.source_id for one in result.reviewers)
    yield from ((outcome.id, *(round(score, 5) for score in outcome.scores)) for outcome in result.items)


def _others(result: Result, kind: str) -> Rows:
    """Its first column has another name, so that a rerun does not read these pairs as assigned."""
    yield "considered for", *COLUMNS[1:], *_DETAILS
    yield from (_pair(outcome, match) for outcome in result.items for match in getattr(outcome, kind))


def _pool(result: Result) -> Rows:
    yield (
        "source_id",
        "person",
        "name",
        "email",
        "state",
        "candidates",
        *["load", "min_load", "max_load"] * bool(result.loads),
    )
    for place, one in enumerate(result.reviewers):
        loads = [(load.assigned, load.least, load.most) for load in result.loads[place : place + 1]]
        yield one.source_id, one.person, one.name, one.email, one.state, wording.candidates(one), *sum(loads, ())


def _authors(result: Result) -> Rows:
    yield "author of", "name", "email", "state", "candidates"
    for outcome in result.items:
        for one in outcome.unidentified_authors:
            yield outcome.id, one.name or one.source_id, one.email, one.state, wording.candidates(one)
