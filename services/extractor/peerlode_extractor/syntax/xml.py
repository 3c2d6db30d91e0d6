"""XML, a record at a time. The parser never sees the file's document type, so it expands and fetches nothing."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html.entities import html5
from itertools import repeat
from xml.etree.ElementTree import Element, ParseError, XMLParser

from peerlode_extractor.entries import LONGEST_RECORD, TOO_LONG, BadRecordError, Fault, Format, Piece, cut_off

MOST_TAGS = 500_000  # in a record, which also bounds its nesting
_PROLOG = re.compile(r"""\s*+(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>\s*)*+""", re.DOTALL)
_ROOT = re.compile(r"<([\w.-]++:)?([\w.-]++)[^<>]*?(/?)>")
_LONGEST_TAG = 100
_BATCH = 32
_PREFIX = re.compile(r"""xmlns:(?!xml)([A-Za-z][\w.-]{0,30})\s*=""", re.ASCII)
_ENTITY = re.compile(r"&(\w+);")
_ONLY_STANDARD = " (standard ones are known, and no other is expanded)"
_START, _END = 1, 2  # the groups of a mark
_UNCLOSED = "broken XML: the record is never closed"

Batch = tuple[list[int], list[str]]  # records' lines and texts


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
                tags = [f"{root[1] or ''}{tag}" for tag in form.records[root[2]]]
                records = _records(blocks, tags, f"{root[1] or ''}{root[2]}")
                return iter(()) if root[3] else _pieces(records, form, _batch_start(head))
    return None


def text(element: Element | None) -> str:
    """With what its inner elements hold."""
    if element is None:
        return ""
    return "".join(element.itertext()) if len(element) else element.text or ""


def name(element: Element) -> str:
    """Without its namespace."""
    return element.tag.rpartition("}")[2]


def children(element: Element) -> dict[str, list[Element]]:
    found: dict[str, list[Element]] = {}
    for child in element:
        found.setdefault(name(child), []).append(child)
    return found


def first_text(named: Mapping[str, list[Element]], *names: str) -> str:
    return next((found for tag in names for element in named.get(tag, ()) if (found := text(element).strip())), "")


def _batch_start(head: str) -> str:
    """Declares the prefixes that records take from the elements around them.

    An outside document type, which is never read, makes the parser ask for entities that it does not know.
    """
    prefixes = "".join(f' xmlns:{prefix}="{prefix}"' for prefix in list(dict.fromkeys(_PREFIX.findall(head)))[:100])
    return f'<!DOCTYPE batch SYSTEM ""><batch{prefixes}>'


def _pieces(batches: Iterator[Batch | Fault], form: XmlFormat, start: str) -> Iterator[Piece | Fault]:
    """Parsing records together takes half the time, and only a broken one makes it necessary to part them."""
    for batch in batches:
        if isinstance(batch, Fault):
            yield batch
            continue
        lines, records = batch
        try:
            elements = _parse(records, start)
        except BadRecordError:
            elements = []
        if len(elements) == len(records):
            yield from zip(lines, repeat(form), elements)
            continue
        for line, record in zip(lines, records, strict=True):
            try:
                yield line, form, _parse([record], start)[0]
            except BadRecordError as error:
                yield Fault(line, str(error))


def _records(blocks: Iterator[str], tags: list[str], root: str) -> Iterator[Batch | Fault]:
    """Records do not nest, so one's start ends one that was never closed."""
    names = "|".join(map(re.escape, tags))
    marks = re.compile(rf"<(?:({names})(?=[\s>/])|(/)(?:{names})\s*>|!--[^-]*+(?:-[^-]+)*+-->)")
    held, line, scanned, inside, closed = "", 1, 0, False, False
    lines, records = list[int](), list[str]()
    for block in blocks:
        held, start, end = held + block, 0, 0  # `line` is the line at `start`
        for mark in marks.finditer(held, scanned):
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
        scanned = max(scanned, end, len(held) - _LONGEST_TAG)
        keep = start if inside else scanned
        line += held.count("\n", start, keep)
        held, scanned = held[keep:], scanned - keep
    if not closed:
        raise cut_off(line + held.count("\n"))
    if inside:
        yield Fault(line, _UNCLOSED)


def _parse(records: list[str], start: str) -> list[Element]:
    """HTML's named entities, which include DBLP's, are known."""
    text = "".join(records)
    if len(text) > MOST_TAGS and text.count("<") > MOST_TAGS:
        raise BadRecordError(f"the record has more than {MOST_TAGS:,} tags")
    parser = XMLParser()
    parser.entity.update({key: html5[f"{key};"] for key in _ENTITY.findall(text) if f"{key};" in html5})
    try:
        parser.feed(f"{start}{text}</batch>")
        return list(parser.close())
    except ParseError as error:
        cause = str(error).partition(": line")[0][:60]
        raise BadRecordError(f"broken XML: {cause}{_ONLY_STANDARD * cause.startswith('undefined entity')}") from None
