"""Formats whose lines start with a tag, such as RIS. A line without one continues the line before it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from peerlode_core.decoding import lines_of
from peerlode_extractor.entries import LONGEST_RECORD, TOO_LONG, Fault, Format, Piece, cut_off

_SOME_RECORDS, _MANY_RECORDS = 5, 20  # to show which tags are usual
_MOST_STRAY_TAGS = 2  # between records, as Ovid prints them


@dataclass(frozen=True)
class TaggedFormat(Format):
    start: re.Pattern[str]  # found early in such a file, and in no other
    tag: re.Pattern[str]  # matches up to a line's value
    once: frozenset[str]  # tags that a record has once, so that their return starts the next record
    end: str = ""  # the tag that closes a record, if one does
    outside: frozenset[str] = frozenset()  # tags of the file, not of a record


class Tags(list[tuple[str, str]]):
    """A record's tags and values, in their order."""

    def grouped(self) -> "Grouped":
        groups = Grouped()
        for tag, value in self:
            if value := value.strip():
                groups.setdefault(tag, []).append(value)
        return groups


class Grouped(dict[str, list[str]]):
    def first(self, *tags: str) -> str:
        for tag in tags:
            if tag in self:
                return self[tag][0]
        return ""

    def every(self, *tags: str) -> list[str]:
        return [value for tag in tags for value in self.get(tag, ())]


def read(head: str, blocks: Iterator[str], formats: Sequence[TaggedFormat]) -> Iterator[Piece | Fault] | None:
    """None if the text is in none of the formats."""
    starts = [(found.start(), place) for place, form in enumerate(formats) if (found := form.start.search(head))]
    return _pieces(lines_of(blocks), formats[min(starts)[1]]) if starts else None


def _pieces(lines: Iterator[str], form: TaggedFormat) -> Iterator[Piece | Fault]:
    match, once, end = form.tag.match, form.once, form.end
    tags, more, seen = Tags(), list[str](), set[str]()
    first = number = size = count = 0
    usual: set[str] | None = None  # the tags that every record so far has had
    line = ""
    for number, line in enumerate(lines, 1):
        size += len(line)
        if not (found := match(line)):
            if tags and size <= LONGEST_RECORD:
                more.append(line)
            continue
        if more:
            tags[-1], more = (tags[-1][0], "".join([tags[-1][1], *more])), []
        tag = found[1]
        if tag == end or tag in seen:
            if size > LONGEST_RECORD:
                yield Fault(first or number, TOO_LONG)
            elif end and tag != end:
                yield Fault(first, f"the record is never closed with {end}")
            elif tags:
                yield first, form, tags
                if not end:
                    count += 1
                    usual = {name for name, _ in tags} if usual is None else usual.intersection(dict(tags))
            tags, seen = Tags(), set()
        if tag == end or tag in form.outside:
            continue
        if end and tag in once and len(tags) <= _MOST_STRAY_TAGS:
            tags.clear()
        if not tags:
            first, size = number, len(line)
        if tag in once:
            seen.add(tag)
        if size <= LONGEST_RECORD or not tags:
            tags.append((tag, line[found.end() :]))
    if seen or len(tags) > _MOST_STRAY_TAGS:
        tags[-1] = tags[-1][0], "".join([tags[-1][1], *more])
        # Without a closing tag, a cut shows only in a last record that lacks what all the others have.
        expected = usual if usual and count >= _SOME_RECORDS else once
        abrupt = not line.endswith("\n") or (count >= _MANY_RECORDS and not line.isspace())
        if end or (abrupt and not expected.issubset(dict(tags))):
            raise cut_off(number)
        yield Fault(first, TOO_LONG) if size > LONGEST_RECORD else (first, form, tags)
