"""JSON as lines, as an array, or as an API's pages, a record at a time."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import orjson

from peerlode_core.decoding import lines_of
from peerlode_extractor.entries import LONGEST_RECORD, TOO_LONG, BadRecordError, Fault, Format, Piece, cut_off
from peerlode_extractor.syntax.json_cursor import Cursor

Value = tuple[int, Any]  # with its line
_MOST_LAYOUTS = 100
_LISTS = "results", "items", "data", "papers"  # where a page keeps its records
_WRAPPER = "message"  # where Crossref keeps a page or a work
_DOCUMENT = re.compile(r'\s*(?:\[\s*(?:\{|\]\s*$|"\w+"\s*:)|\{\s*")')
_MONGO_NUMBER = re.compile(r"(?<=: )Number(?:Int|Long)\((-?[0-9]+)\)")  # in AMiner's v13
_ABOUT_A_PAPER = frozenset(("authors", "author", "abstract", "year", "venue", "doi", "id"))


@dataclass(frozen=True)
class JsonFormat(Format):
    recognises: Callable[[dict[str, Any]], bool]


def read(head: str, blocks: Iterator[str], formats: Sequence[JsonFormat]) -> Iterator[Piece | Fault] | None:
    """None if the text is not JSON. A record that no format recognises is in the format of the one before it.

    The first record has none before it, and is then in the last of the formats.
    """
    return _pieces(values(head, blocks), formats) if _has_a_record_a_line(head) or _DOCUMENT.match(head) else None


def values(head: str, blocks: Iterator[str]) -> Iterator[Value | Fault]:
    """The records of lines, an array or pages."""
    if _has_a_record_a_line(head) or not _DOCUMENT.match(head):
        return _lines(lines_of(blocks))
    if _MONGO_NUMBER.search(head):
        blocks = (_MONGO_NUMBER.sub(r"\1", line) for line in lines_of(blocks))
    return _documents(Cursor(blocks))


def dig(value: Any, *keys: str) -> Any:
    """What lies under these keys, or None where the path ends early."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def listed(value: Any) -> list[Any]:
    """APIs give none, one or a list."""
    return value if isinstance(value, list) else [value] if value else []


def _pieces(records: Iterator[Value | Fault], formats: Sequence[JsonFormat]) -> Iterator[Piece | Fault]:
    form, known = formats[-1], dict[tuple[str, ...], JsonFormat]()
    for found in records:
        if isinstance(found, Fault):
            yield found
        elif not isinstance(found[1], dict):
            yield Fault(found[0], "a record must be a JSON object")
        else:
            # Records with the same keys are in the same format, and the next record mostly has them.
            if (keys := tuple(found[1])) not in known:
                if len(known) > _MOST_LAYOUTS:
                    known.clear()
                known[keys] = next((form for form in formats if form.recognises(found[1])), form)
            form = known[keys]
            yield found[0], form, found[1]


def _has_a_record_a_line(head: str) -> bool:
    """The first few may be broken."""
    lines = head.lstrip().split("\n", 20)[:20]
    if lines[0].startswith("[{"):
        return False
    whole = [line for line in lines if line.startswith("{") and '"' in line and isinstance(_line(line), dict)]
    if lines[0].rstrip().endswith(("[", "{")):  # then only lines without commas are no array
        return sum(not line.rstrip().endswith(",") for line in whole) > 1 and not any(line[:1] == "," for line in lines)
    return bool(whole)


def _line(line: str) -> Any:
    """The value, or the error."""
    try:
        return orjson.loads(line.strip("\ufeff, \t\n"))
    except orjson.JSONDecodeError as error:
        with suppress(ValueError, RecursionError):
            if "NaN" in line:  # as pandas and Python write a missing value
                return json.loads(line)
        return error


def _lines(lines: Iterator[str]) -> Iterator[Value | Fault]:
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        if len(line) > LONGEST_RECORD:
            yield Fault(number, TOO_LONG)
        elif not isinstance(value := _line(line), json.JSONDecodeError):
            for record in _unwrapped(value):
                yield number, record
        elif line.startswith("{") and not line.endswith("\n") and (line[-1] != "}" or "end of data" in value.msg):
            raise cut_off(number)
        else:
            yield Fault(number, f"not JSON: {value.msg} at column {value.pos + 1}")


def _unwrapped(value: Any) -> Sequence[Any]:
    if isinstance(value, dict) and "title" not in value:
        if isinstance(inner := value.get(_WRAPPER), dict):
            value = inner
        for key in () if "title" in value else _LISTS:
            if isinstance(records := value.get(key), list):
                return records
    return (value,)


def _documents(cursor: Cursor) -> Iterator[Value | Fault]:
    while following := cursor.peek():
        try:
            yield from _array(cursor) if following == "[" else _object(cursor)
        except BadRecordError as error:
            yield from _recovered(cursor, error)


def _array(cursor: Cursor) -> Iterator[Value | Fault]:
    cursor.take("[")
    while cursor.peek() != "]":
        try:
            yield cursor.line, cursor.value()
        except BadRecordError as error:
            yield from _recovered(cursor, error)
            if not cursor.peek():
                return
    cursor.take("]")


def _object(cursor: Cursor, outermost: bool = True) -> Iterator[Value | Fault]:
    """A page's records, or the object itself if it is no page."""
    line, start, fields, is_page = cursor.line, cursor.consumed, dict[str, Any](), False
    cursor.take("{")
    while (following := cursor.peek()) != "}":
        if is_page and not following and cursor.lost:
            return
        key = str(cursor.value())
        cursor.take(":")
        if "title" not in fields and key in _LISTS and cursor.peek() == "[":
            is_page = True
            yield from _array(cursor)
        elif "title" not in fields and key == _WRAPPER and outermost and cursor.peek() == "{":
            is_page = True
            yield from _object(cursor, outermost=False)
        elif is_page:
            cursor.value()
        elif cursor.consumed - start > LONGEST_RECORD:
            raise BadRecordError(TOO_LONG)
        else:
            fields[key] = cursor.value()
    cursor.take("}")
    if "title" in fields and _ABOUT_A_PAPER.isdisjoint(map(str.lower, fields)) and "put-code" not in fields:
        yield Fault(line, "the object has a title, but nothing else that a paper has")
    elif not is_page:
        yield line, fields


def _recovered(cursor: Cursor, error: BadRecordError) -> Iterator[Fault]:
    """Moves on to the next record. If there is none, the text may have been cut off."""
    line = cursor.line
    if not cursor.find_titled_object() and cursor.was_cut_off:
        raise cut_off(cursor.line)
    yield Fault(line, str(error))
