"""XML, a record at a time. The parser never sees the document type, so no entity is expanded and nothing is fetched."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html.entities import html5
from itertools import repeat
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from peerlode_extractor.entries import LONGEST_RECORD, TOO_LONG, BadRecordError, Fault, Format, Piece, cut_off

MOST_TAGS = 500_000  # in a record, which also bounds its nesting
_PROLOG = re.compile(r"""\s*+(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>\s*)*+""", re.DOTALL)
_ROOT = re.compile(r"<([\w.-]+:)?([\w.-]+)[^<>]*?(/?)>")
_LONGEST_TAG = 100
_BATCH = 32
_START, _END = 1, 2  # the groups of a mark
_UNCLOSED = "broken XML: the record is never closed"


@dataclass(frozen=True)
class XmlFormat(Format):
    records: Mapping[str, Sequence[str]]  # the tags of records, under each root element that the format has
    mark: str = ""  # what the start must also hold, where other documents have that root


def read(head: str, blocks: Iterator[str], formats: Sequence[XmlFormat]) -> Iterator[Piece | Fault] | None:
    """None if the text is in none of the formats."""
    prolog = _PROLOG.match(head)
    if root := prolog and _ROOT.match(head, prolog.end()):
        for form in formats:
            if root[2] in form.records and form.mark in head:
                return iter(()) if root[3] else _pieces(blocks, form, root[1] or "", root[2])
    return None


def text(element: Element | None) -> str:
    """With what its inner elements hold."""
    if element is None:
        return ""
    return "".join(element.itertext()) if len(element) else element.text or ""


def children(element: Element) -> dict[str, list[Element]]:
    """By their names without a prefix."""
    found: dict[str, list[Element]] = {}
    for child in element:
        found.setdefault(child.tag.rpartition(":")[2], []).append(child)
    return found


def first_text(named: Mapping[str, list[Element]], *names: str) -> str:
    return next((found for name in names for element in named.get(name, ()) if (found := text(element).strip())), "")


def _pieces(blocks: Iterator[str], form: XmlFormat, prefix: str, root: str) -> Iterator[Piece | Fault]:
    """Parsing records together takes half the time, and only a broken one makes it necessary to part them."""
    for batch in _records(blocks, [prefix + tag for tag in form.records[root]], prefix + root):
        if isinstance(batch, Fault):
            yield batch
            continue
        lines, records = batch
        try:
            elements = list(_parse(f"<batch>{''.join(records)}</batch>"))
        except BadRecordError:
            elements = []
        if len(elements) == len(records):
            yield from zip(lines, repeat(form), elements)
            continue
        for line, record in zip(lines, records, strict=True):
            try:
                yield line, form, _parse(record)
            except BadRecordError as error:
                yield Fault(line, str(error))


def _records(blocks: Iterator[str], tags: list[str], root: str) -> Iterator[tuple[list[int], list[str]] | Fault]:
    """Runs of records, as their lines and texts. Records do not nest, so one's start ends one that was never closed."""
    names = "|".join(map(re.escape, tags))
    marks = re.compile(rf"<(?:({names})(?=[\s>/])|(/)(?:{names})\s*>|!--[^-]*+(?:-[^-]+)*+-->)")
    held, line, inside, closed = "", 1, False, False
    lines, records = list[int](), list[str]()
    for block in blocks:
        held, start, end = held + block, 0, 0  # `line` is the line at `start`
        for mark in marks.finditer(held, int(inside)):
            kind, end, fault = mark.lastindex, mark.end(), None
            if kind == _END and inside:
                lines.append(line)
                records.append(held[start:end])
                inside = False
            elif kind:
                fault = Fault(line, _UNCLOSED) if inside else None
                line += held.count("\n", start, start := mark.start())
                if not (inside := kind == _START):
                    fault = Fault(line, "broken XML: a record ends that never began")
            if records and (fault or len(records) == _BATCH):
                yield lines, records
                lines, records = [], []
            if fault:
                yield fault
        if records:
            yield lines, records
            lines, records = [], []
        if inside and len(held) - start > LONGEST_RECORD:
            yield Fault(line, TOO_LONG)
            inside = False
        closed = held.rfind(f"</{root}") > start or (closed and not end)
        keep = start if inside else max(end, len(held) - _LONGEST_TAG)
        line += held.count("\n", start, keep)
        held = held[keep:]
    if not closed:
        raise cut_off(line + held.count("\n"))
    if inside:
        yield Fault(line, _UNCLOSED)


def _parse(record: str) -> Element:
    """Tags keep their prefixes. HTML's named entities, which include DBLP's, are known."""
    if len(record) > MOST_TAGS and record.count("<") > MOST_TAGS:
        raise BadRecordError(f"the record has more than {MOST_TAGS:,} tags")
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    if "&" in record:
        parser.UseForeignDTD(True)
        parser.SkippedEntityHandler = lambda name, _: builder.data(_entity(name))
    try:
        parser.Parse(record, True)
    except expat.ExpatError as error:
        raise BadRecordError(f"broken XML: {expat.ErrorString(error.code)}") from None
    return builder.close()


def _entity(name: str) -> str:
    if (character := html5.get(f"{name};")) is None:
        raise BadRecordError(f"the entity &{name[:20]}; is not a standard one, and no other is expanded")
    return character
