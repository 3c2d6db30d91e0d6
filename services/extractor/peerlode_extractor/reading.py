"""Streams a file's papers, whatever its format, encoding and packing."""

from collections.abc import Iterator
from itertools import chain
from typing import IO

from peerlode_core import sheets
from peerlode_core.decoding import BLOCK_BYTES, decode
from peerlode_core.errors import InvalidError, PeerlodeError
from peerlode_extractor import formats
from peerlode_extractor.entries import BadRecordError, Fault, Person, Piece
from peerlode_extractor.records import Found, to_person, to_record
from peerlode_extractor.syntax import bibtex, json, tables, tagged, xml
from peerlode_extractor.unpacking import Member, Unpacker

MOST_SKIPPED_IN_A_ROW = 10_000
_NOT_OURS = "It is not in a format that peerlode reads"
_HINTS = {
    b"\xd0\xcf\x11\xe0": "It is an old or password-protected Office file; save a spreadsheet as xlsx or CSV",
    b"<!doctype html": "It is a web page, perhaps one that asks you to log in or checks for robots",
    b"<html": "It is a web page, perhaps one that asks you to log in or checks for robots",
}

Item = Found | Person | Fault


class _UnreadableError(Exception):
    """Nothing in a file is a paper. Among other files, it is passed over."""


def read(file: IO[bytes]) -> Iterator[Item]:
    """Raises InvalidError for a file with nothing readable, and for a damaged one after yielding what is whole."""
    try:
        yield from _members(file)
    except _UnreadableError as error:
        raise InvalidError(f"{error}. {formats.SUMMARY}") from None


def why_not(file: IO[bytes]) -> str:
    """Why the file is no bibliography. Empty if it is one, even a damaged one."""
    try:
        next((item for item in _members(file) if not isinstance(item, Fault)), None)
    except _UnreadableError as error:
        return str(error)
    except PeerlodeError:
        pass
    return ""


def _members(file: IO[bytes]) -> Iterator[Item]:
    damaged, readable = list[str](), False
    for member in Unpacker(file).members():
        try:
            yield from _items(member)
            readable = True
        except _UnreadableError as error:
            if not member.name:
                raise
            yield Fault(0, f"the file was passed over. {error}", skipped=False, file=member.name)
        except InvalidError as error:
            damaged.append(f"{member.name}: {error}" if member.name else str(error))
    if damaged:
        raise InvalidError(" ".join(damaged[:5]))
    if not readable:
        raise _UnreadableError("None of its files is a bibliography")


def _items(member: Member) -> Iterator[Item]:
    """Faults wait for the first paper: without one, this is some other kind of file."""
    waiting: list[Fault] | None = []
    skipped = 0
    for item in _checked(_pieces(member)):
        if member.name and not isinstance(item, Person):
            item.file = member.name
        if type(item) is Fault and item.skipped:
            if (skipped := skipped + 1) > MOST_SKIPPED_IN_A_ROW:
                if waiting is None:
                    raise InvalidError(f"{MOST_SKIPPED_IN_A_ROW:,} records in a row are bad, up to line {item.line:,}.")
                break
            if waiting is not None:
                waiting.append(item)
                continue
        elif skipped or waiting is not None:
            yield from waiting or ()
            waiting, skipped = None, 0
        yield item
    if waiting:
        raise _UnreadableError(f"Nothing in it could be read: at line {waiting[0].line:,}, {waiting[0].cause}")


def _checked(pieces: Iterator[Piece | Fault]) -> Iterator[Item]:
    notes: list[str] = []
    for piece in pieces:
        if isinstance(piece, Fault):
            yield piece
            continue
        line, form, value = piece
        try:
            entries = list(form.entries(value))
        except BadRecordError as error:
            entries = []
            yield Fault(line, str(error))
        except (AttributeError, LookupError, TypeError):  # JSON may hold any type anywhere
            entries = []
            yield Fault(line, f"the record does not have the layout of {form.name}")
        for entry in entries:
            notes.clear()
            try:
                if isinstance(entry, Person):
                    yield to_person(entry)
                    continue
                found = Found(line, to_record(entry, notes.append, has_markup=form is not formats.NATIVE), given=value)
            except BadRecordError as error:
                yield Fault(line, str(error))
                continue
            for note in notes:
                yield Fault(line, note, skipped=False)
            yield found


def _pieces(member: Member) -> Iterator[Piece | Fault]:
    if member.workbook:
        try:
            yield from tables.read_workbook(member.workbook, formats.TABLES)
        except sheets.NoHeaderError as error:
            raise _UnreadableError(str(error).rstrip(".")) from None
        return
    if member.blocks is None:
        raise InvalidError(member.damage)
    start = next(member.blocks, b"")
    blocks = decode(chain([start], member.blocks))
    head = next(blocks)
    blocks = chain([head], blocks)
    hint = next((hint for magic, hint in _HINTS.items() if start[:1000].lstrip().lower().startswith(magic)), "")
    pieces = None if hint else _recognised(head, blocks)
    if pieces is None:
        if len(start) < BLOCK_BYTES:
            next(member.blocks, None)  # a cut may be why
        raise _UnreadableError(hint or (_NOT_OURS if head.strip() else "It is empty"))
    yield from pieces


def _recognised(head: str, blocks: Iterator[str]) -> Iterator[Piece | Fault] | None:
    """The syntaxes that may follow a preamble come last, since a record of another may quote them."""
    return (
        xml.read(head, blocks, formats.XML)
        or json.read(head, blocks, formats.JSON)
        or tables.read(head, blocks, formats.TABLES)
        or tagged.read(head, blocks, formats.TAGGED)
        or bibtex.read(head, blocks, formats.BIBTEX)
    )
