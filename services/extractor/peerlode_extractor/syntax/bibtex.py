"""BibTeX, a block at a time, with its strings expanded and its cross-references followed."""

import logging
import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from peerlode_core.decoding import lines_of
from peerlode_core.errors import TooLargeError
from peerlode_extractor.entries import LONGEST_RECORD, TOO_LONG, BadRecordError, Fault, Format, Piece, cut_off

KEY = "@key"  # among an entry's fields, whose names are in lower case
MOST_EXPANSION = 10
LONGEST_FIELD = 1_000_000
MOST_HELD = 100_000  # entries that wait behind one whose crossref has not come yet

_READ = "title", "author", "abstract", "year", "date", "doi", "journal", "eventtitle", "school", "institution"
_RUNS_ON = re.compile(rf"""(?:[}}"]|^\w+\s)\s*\b(?:(?:book|journal)title|{"|".join(_READ)})\s*=""", re.IGNORECASE)
_FIELD = re.compile(r"^[ \t]*(?:title|author)[ \t]*=", re.MULTILINE | re.IGNORECASE)
_STRAY = re.compile(r"[^\w.:+/-]")
_BLOCK = re.compile(r"^[ \t\ufeff]*@[ \t]*[A-Za-z]+\s*[{(]", re.MULTILINE)
_ENTRY = re.compile(r"^[ \t]*@[ \t]*[A-Za-z]+\s*[{(]\s*(?:[^\s,=(){}]*\s*,|[\w-]+\s*=)", re.MULTILINE)
_DELIMITER = re.compile(r'\\.|[{}"#]')
_PARENTS = re.compile("(mv)?(proceedings|book|collection|reference)|periodical|conference|misc|xdata")
_BROKEN = "broken BibTeX: a brace, a quote or a comma is missing"

Entry = tuple[int, str, dict[str, str]]  # its line, type and fields
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # what it logs is reported as faults


def read(head: str, blocks: Iterator[str], formats: Sequence[Format]) -> Iterator[Piece | Fault] | None:
    """None if the text is not BibTeX."""
    return _inherited(_entries(lines_of(blocks)), formats[0]) if _ENTRY.search(head) else None


def _inherited(entries: Iterator[Entry | Fault], form: Format) -> Iterator[Piece | Fault]:
    """A parent may come before or after its children. The file's order is kept."""
    parents: dict[str, dict[str, str]] = {}
    held = deque[Entry | Fault]()

    def released(at_end: bool) -> Iterator[Piece | Fault]:
        while held:
            if isinstance(entry := held[0], Fault):
                yield entry
            else:
                line, _, fields = entry
                parent = fields.get("crossref", "").lower()
                if parent and parent not in parents and not at_end and len(held) < MOST_HELD:
                    return
                yield line, form, parents.get(parent, {}) | fields
            held.popleft()

    try:
        for entry in entries:
            held.append(entry)
            if not isinstance(entry, Fault) and _PARENTS.fullmatch(entry[1]):
                fields = {"booktitle": entry[2].get("title", "")} | entry[2]
                handed_down: dict[str, str] = {
                    name: fields[name] for name in ("booktitle", "journal", "year", "date") if name in fields
                }
                parents[fields[KEY].lower()] = handed_down
            yield from released(at_end=False)
    except Exception:
        yield from released(at_end=True)
        raise
    yield from released(at_end=True)


def _entries(lines: Iterator[str]) -> Iterator[Entry | Fault]:
    from bibtexparser import model
    from bibtexparser.splitter import Splitter

    strings: dict[str, str] = {}
    allowance = LONGEST_RECORD  # of characters that strings may expand to
    for first, text, is_last in _blocks(lines):
        allowance += MOST_EXPANSION * len(text)
        if len(text) > LONGEST_RECORD:
            yield Fault(first, TOO_LONG)
            continue
        for block in Splitter(text).split().blocks:
            line = first + (block.start_line or 0)
            if isinstance(block, model.DuplicateFieldKeyBlock | model.DuplicateBlockKeyBlock):
                block = block.ignore_error_block or block
            try:
                if isinstance(block, model.String):
                    strings[block.key.lower()] = _expand(block.value, strings)
                    allowance -= len(strings[block.key.lower()])
                elif isinstance(block, model.Entry):
                    fields = _fields(block, strings)
                    allowance -= sum(map(len, fields.values()))
                    yield line, block.entry_type.lower(), fields
                elif isinstance(block, model.ParsingFailedBlock):
                    if is_last and text.count("{") > text.count("}") and not text.rstrip().endswith(("\n}", "}}")):
                        raise cut_off(line)
                    yield Fault(line, _BROKEN)
                elif isinstance(block, model.ImplicitComment) and _FIELD.search(block.comment):
                    yield Fault(line, "broken BibTeX: these fields are outside any entry")
            except BadRecordError as error:
                yield Fault(line, str(error))
            if allowance < 0:
                raise TooLargeError(f"Its @string names expand more than {MOST_EXPANSION} times.")


def _blocks(lines: Iterator[str]) -> Iterator[tuple[int, str, bool]]:
    first, held, size = 1, list[str](), 0
    try:
        for number, line in enumerate(lines, 1):
            if "@" in line and _BLOCK.match(line):
                yield first, "".join(held), False
                first, held, size = number, [], 0
            if size <= LONGEST_RECORD:
                held.append("\n" if "%" in line and _is_comment(line) else line)
                size += len(held[-1])
    except Exception:
        yield first, "".join(held), True
        raise
    yield first, "".join(held), True


def _is_comment(line: str) -> bool:
    """A line that starts with % may also be the middle of an abstract."""
    return line.lstrip().startswith("%") and (line.count("{") >= line.count("}") or line.strip("% \t\n") == "}")


def _fields(entry: Any, strings: dict[str, str]) -> dict[str, str]:
    raw = {field.key.lower(): field.value for field in reversed(entry.fields)}
    # The parser takes stray text for part of the next field's name, and a field after a lost comma for part of a value.
    if any(key.endswith(_READ) and _STRAY.search(key) for key in raw):
        raise BadRecordError("broken BibTeX: there is stray text between two fields")
    if any("=" in value and _RUNS_ON.search(value) for value in raw.values()):
        raise BadRecordError(_BROKEN)
    fields, size = {KEY: entry.key}, 0
    for name, value in raw.items():
        if text := _expand(value, strings):
            fields[name] = text
            if (size := size + len(text)) > LONGEST_RECORD:
                raise BadRecordError(TOO_LONG)
    return fields


def _expand(value: str, strings: dict[str, str]) -> str:
    """A field's value: quoted text, braced text and @string names, joined by #."""
    pieces, start, depth, quoted = [], 0, 0, False
    for mark in _DELIMITER.finditer(value) if "#" in value else ():
        depth += (mark[0] == "{") - (mark[0] == "}")
        quoted ^= mark[0] == '"' and not depth
        if mark[0] == "#" and not depth and not quoted:
            pieces.append(value[start : mark.start()].strip())
            start = mark.end()
    pieces.append(value[start:].strip())
    texts = [piece[1:-1] if piece.startswith(("{", '"')) else strings.get(piece.lower(), piece) for piece in pieces]
    if sum(map(len, texts)) > LONGEST_FIELD:
        raise BadRecordError(f"a field is longer than {LONGEST_FIELD:,} characters")
    return "".join(texts)
