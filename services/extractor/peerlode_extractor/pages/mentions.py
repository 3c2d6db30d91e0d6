"""The phrases that rules find: institutions, their units, fields of study and dates. See tokens.py for the classes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from peerlode_core.text import STOP_WORDS
from peerlode_extractor.pages.lexicon import WORDS
from peerlode_extractor.pages.reading import Reading, Span

_N = "[CAKLXF]"
_OF = r"(?:ot?[CAKLXFS]+(?:,F(?=,?&F))?(?:,?&F|&C(?![CAKLXFUQVD]))?){1,3}"
_INSTITUTION = re.compile(
    rf"(?:(?<![CAKLX])F(?=[UV]))?(?:[CAKLXS]{_N}{{0,5}}(?:(?<=F)&F"
    rf"|-[CL]{{1,2}}(?=U))?)?(?:[UV]{{1,2}}{_OF}(?:U(?!o))?|(?<={_N})[UV]{{1,2}}(?:(?<=V)L)?)"
    rf"|{_N}{{0,3}}Q[QCAKLXF]{{0,5}}(?:{_OF})?|[UV]{{1,2}}[CAKL]{{1,3}}(?:{_OF})?|A?u{_OF}|[CKL]{{1,3}}u"
)
_UNIT = re.compile(
    rf"{_N}{{0,5}}D(?:ot?[CAF]+(?:,F){{0,3}}(?:,?&[CF]+)?)|(?:F(?:,F){{0,2}},?&)?{_N}{{1,6}}[Dd]|do[Ff](?:&[Ff])?"
)
_NAMED = re.compile(r"(?:[CAKL]|(?<![,&])F(?=[CK]))[CAKLF]{0,4}(?:(?<=[AK])[-,]L{1,2}(?![zn])|o[CL]{1,2})?")
_CAMPUS = re.compile(r"[-,ai]-?[CLK]{1,3}(?:-[CL])?(?![CLKUVDFS])|iSC")
_SUBJECT = re.compile(r"(?:[CA]{0,2}[Ff][CFf]{0,3})(?:(?:,[CFf]{1,3}){0,3},?&[CA]{0,2}[CFf]{1,3}|/[Ff])?(?![CUVQ])")
_STUDIED = re.compile(r"(?<=i)[CAFfwL]{1,5}(?:&[CFfw]{1,4})?(?=[ag,.(;]|$)")
_DATE = re.compile(r"Y(?:(?:-{1,2}|w)(?:n?m[.,]?n?,?)?Y|-n)?")
_UNTIL_NOW = {"present", "now", "current", "today", "ongoing", "date", "currently", "至今"}


class Mention(NamedTuple):
    kind: str  # institution, unit, name, subject or date
    span: Span
    text: str
    is_open: bool = False  # a period that has not ended


def mentions_of(reading: Reading) -> list[Mention]:
    found: list[Mention] = []
    for start, end in reading.sentences:
        codes = reading.codes[start:end]
        rest = list(codes)
        for kind, pattern in ("institution", _INSTITUTION), ("unit", _UNIT), ("name", _NAMED):
            for match in pattern.finditer("".join(rest)) if _may_hold(kind, codes) else ():
                left, right = match.span()
                if kind == "institution":
                    right = _with_campus(reading, start, codes, right)
                rest[left:right] = "#" * (right - left)
                has_article = kind == "institution" and left > 0 and reading.tokens[start + left - 1].text == "The"
                span = Span(start + left - has_article, start + right)
                is_part = kind == "institution" and re.fullmatch("Vo[F&,]+|FV", codes[left:right])
                found.append(Mention("unit" if is_part else kind, span, reading.text(span)))
            if kind == "institution":
                found += _subjects(reading, start, "".join(rest))
        if "Y" in codes:
            found += _dates(reading, start, codes)
    return sorted(found, key=lambda mention: mention.span)


def year_of(printed: str) -> str:
    """The last year that the text names, or ""."""
    years = re.findall(r"(?:19|20)\d\d", printed)
    if short := re.search(r"(?:['‘’]|\d{4} ?[-–] ?)(\d\d)$", printed):
        year = (years[-1][:2] if years else "19" if short[1] > "40" else "20") + short[1]
        return max([year, *years[-1:]])  # 2019-06 is a month
    return years[-1] if years else ""


def _may_hold(kind: str, codes: str) -> bool:
    return any(code in codes for code in {"institution": "UVQu", "unit": "Dd", "name": "CAKL"}[kind])


def _with_campus(reading: Reading, start: int, codes: str, right: int) -> int:
    campus = _CAMPUS.match(codes, right)
    if not campus:
        return right
    has_campuses = reading.tokens[start + right - 1].word in WORDS["campuses"]
    is_abroad = reading.tokens[start + campus.end() - 1].word in ("usa", "us", "china", "india", "iran", "korea")
    return campus.end() if codes[right] == "a" or campus[0] == "iSC" or (has_campuses and not is_abroad) else right


def _subjects(reading: Reading, start: int, codes: str) -> Iterator[Mention]:
    spans = {match.span() for match in _SUBJECT.finditer(codes)}
    for match in _STUDIED.finditer(codes):
        left, right = match.span()
        words = reading.words(start + left, start + right)
        is_phrase = all(
            word in ("and", "&") or not (word in STOP_WORDS or word in WORDS["no_name"] or word.endswith(("ed", "ly")))
            for word in words
        )
        if is_phrase and re.search(r"[PMBJ][w)]{0,2}(?:\([^)]{1,4}\))?i$", codes[:left]):
            spans = {span for span in spans if span[0] < left or span[1] > right} | {(left, right)}
    for left, right in sorted(spans):
        span = Span(start + left, start + right)
        yield Mention("subject", span, reading.text(span))


def _dates(reading: Reading, start: int, codes: str) -> Iterator[Mention]:
    at = 0
    while match := _DATE.search(codes, at):
        left, at = match.span()
        if "w" in match[0] and reading.tokens[start + left + 1].word not in ("to", "until", "till", "through"):
            at = left + 1
        span = Span(start + left, start + at)
        after, before = (
            reading.words(span.end, min(span.end + 3, start + len(codes))),
            reading.words(span.start - 3, span.start),
        )
        is_open = not _UNTIL_NOW.isdisjoint(after) and codes[at] not in ",&)"
        is_open |= not {"since", "expected"}.isdisjoint(before + after[:2])
        is_open |= at - left == 1 and codes[at : at + 2] in ("-", "-)", "-,", "-:")
        if year := year_of(reading.text(span)):
            yield Mention("date", span, year, is_open)
