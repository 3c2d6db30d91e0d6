"""XML, a record at a time. The parser never sees the document type, so no entity is expanded and nothing is fetched."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html.entities import html5
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from peerlode_extractor.entries import LONGEST_RECORD, TOO_LONG, BadRecordError, Fault, Format, Piece, cut_off

MOST_TAGS = 500_000  # in a record, which also bounds its nesting
_PROLOG = re.compile(r"""\s*+(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>\s*)*+""", re.DOTALL)
_ROOT = re.compile(r"<([\w.-]+:)?([\w.-]+)[^<>]*?(/?)>")
_LONGEST_TAG = 100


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
    for found in _records(blocks, [prefix + tag for tag in form.records[root]], prefix + root):
        if isinstance(found, Fault):
            yield found
            continue
        try:
            yield Piece(found[0], form, _parse(found[1]))
        except BadRecordError as error:
            yield Fault(found[0], str(error))


def _records(blocks: Iterator[str], tags: list[str], root: str) -> Iterator[tuple[int, str] | Fault]:
    """Each record's line and text. Records do not nest, so the start of one ends one that was never closed."""
    names = "|".join(map(re.escape, tags))
    marks = re.compile(rf"<(?:({names})(?=[\s>/])|(/)(?:{names})\s*>|!--[^-]*+(?:-[^-]+)*+-->)")
    held, line, inside, closed = "", 1, False, False
    for block in blocks:
        held, start, end = held + block, 0, 0  # `line` is the line at `start`
        for mark in marks.finditer(held, int(inside)):
            opens, end = mark.lastindex == 1, mark.end()
            if mark.lastindex == 2 and inside:
                yield line, held[start:end]
                inside = False
            elif mark.lastindex:
                if inside:
                    yield Fault(line, "broken XML: the record is never closed")
                line += held.count("\n", start, mark.start())
                start, inside = mark.start(), opens
                if not opens:
                    yield Fault(line, "broken XML: a record ends that never began")
        if inside and len(held) - start > LONGEST_RECORD:
            yield Fault(line, TOO_LONG)
            inside = False
        closing = held.rfind(f"</{root}")
        closed = closing > start or (closed and not end)
        keep = start if inside else max(end, len(held) - _LONGEST_TAG)
        line += held.count("\n", start, keep)
        held = held[keep:]
    if not closed:
        raise cut_off(line + held.count("\n"))
    if inside:
        yield Fault(line, "broken XML: the record is never closed")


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
