"""Postal addresses and offices: runs of lines, or parts of lines, that look like one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from peerlode_extractor.pages.candidates.candidate import Candidate, declared, place_of
from peerlode_extractor.pages.lexicon import WORDS
from peerlode_extractor.pages.reading import Reading, Span
from peerlode_extractor.pages.sections import ELSEWHERE
from peerlode_extractor.pages.tagging import Tagged, trimmed

_CONTACT_LABELS = (
    WORDS["phone_label"] | WORDS["fax_label"] | {"email", "e-mail", "hours", "www", "url", "web", "homepage"}
)
_LABELS = WORDS["address_label"] | {"mail", "地址", "辦公室", "办公室", "研究室"}
_PLACES = re.compile(
    r"[SR][.:|]?[nrzA]|[nr][^YJ]{0,5}[SR]|[CLF]S,?[nr]|[LC],?-?z|z,?[CL]|^C{1,2}[nr]$|^[nr]C{1,2}$"
    r"|^[A]{1,2}C?-?[nr]$|^[nr]-?n?[AC]{1,3}$"
)
_LONGEST = 8  # lines


class _Piece(NamedTuple):
    span: Span
    is_labelled: bool
    kind: str  # "place" for a room, street or town; "body" for an institution; "weak" for what may stand between them


def candidates(tagged: Tagged) -> Iterator[Candidate]:
    reading = tagged.reading
    found: dict[Span, dict[str, float]] = {}
    for run in _runs(reading):
        places = [place for place, piece in enumerate(run) if piece.kind == "place"]
        labelled = [place for place, piece in enumerate(run) if piece.is_labelled]
        last = places[-1]
        while last + 1 < len(run) and re.fullmatch("[L,.C]*L[,.]?", reading.codes[slice(*run[last + 1].span)]):
            last += 1
        first = labelled[0] if labelled else places[0]
        town = reading.codes[slice(*run[max(0, first - 1)].span)]
        first -= bool(first and not labelled and re.fullmatch(r"[CL,.]*[LS]|[CF]+R", town))
        bodies = next((place for place in range(first, -1, -1) if not place or run[place - 1].kind != "body"), first)
        variants = {"whole": (first, last), "with_bodies": (bodies, last), "places": (places[0], last)}
        variants |= {"first_line": (places[0], places[0]), "to_postcode": (first, places[-1])}
        variants |= {"line_before": (max(0, places[0] - 1), last), "run": (0, last)}
        for variant, (start, end) in variants.items():
            if start <= end and (span := trimmed(reading, Span(run[start].span.start, run[end].span.end))):
                found.setdefault(span, {"labelled": bool(labelled and end >= first)})[variant] = 1
    for span in tagged.spans("address", 0.3):
        found.setdefault(span, {})["tagged"] = 1
    yield from (
        _candidate(tagged, span, features) for span, features in list(found.items())[:60] if _is_whole(reading, span)
    )
    if "address" in tagged.declared:
        yield declared("address", tagged.declared["address"])


def _is_whole(reading: Reading, span: Span) -> bool:
    """An address has a number, or else a street or a building with a name."""
    return any(map(str.isdigit, reading.text(span))) or bool(re.search("[CFKL][SR]", reading.codes[slice(*span)]))


def _runs(reading: Reading) -> Iterator[list[_Piece]]:
    runs: list[list[_Piece]] = [[]]
    for piece in _pieces(reading):
        run = runs[-1]
        if run:
            last = run[-1].span.end - 1
            lines = reading.line_at[piece.span.start] - reading.line_at[last]
            between = reading.codes[last + 1 : piece.span.start].strip(",.;|-I")
            is_finished = "z" in reading.codes[slice(*run[-1].span)] and reading.codes[slice(*piece.span)].strip("L,.C")
            if lines > 1 or between or piece.is_labelled or len(run) >= _LONGEST or is_finished:
                runs.append([])
        runs[-1].append(piece)
    return (run for run in runs if any(piece.kind == "place" for piece in run))


def _pieces(reading: Reading) -> Iterator[_Piece]:
    is_labelled = False
    for number, (start, end) in reading.lines.items():
        codes, words = reading.codes[start:end], reading.words(start, end)
        if end - start > 70 and "z" not in codes:
            continue
        stops = {at for at, code in enumerate(codes) if code in "TEWJXPMB:" or words[at] in _CONTACT_LABELS}
        labels = {at for at in range(len(codes)) if _is_label(codes, words, at)}
        is_labelled |= "address" in reading.document.lines[number].hints and len(codes) < 30
        left = 0
        for right in sorted({*stops, *labels, len(codes)}):
            is_caption = codes[right : right + 1] == ":" and right - left < 3 and "R" not in codes[left:right]
            if codes[right : right + 1] == ":" and left < right and codes[right - 1] == "R":
                continue  # "Room: 12"
            span = None if is_caption else trimmed(reading, Span(start + left, start + right))
            if span and (kind := _kind(reading, span, is_labelled)):
                yield _Piece(span, is_labelled, kind)
            if span or (right < len(codes) and codes[right] != ":"):
                is_labelled = right in labels or (is_labelled and not span and codes[right : right + 1] in ("X", "J"))
            left = right + 1


def _is_label(codes: str, words: list[str], at: int) -> bool:
    if words[at] not in _LABELS or not {"email", "e-mail", "hours", "phone", "code", "stop"}.isdisjoint(
        words[max(0, at - 1) : at + 2]
    ):
        return False
    return codes[at + 1 : at + 2] in (":", "") or (at == 0 and codes[1:2] not in "ow") or words[at + 1] == "is"


def _kind(reading: Reading, span: Span, is_labelled: bool) -> str:
    codes = reading.codes[span.start : span.end]
    if codes.count("w") + codes.count("f") > max(2, len(codes) // 3) or len(codes) > 45:
        return "place" if is_labelled and len(codes) < 8 and re.search("[nr]", codes) else ""
    if _PLACES.search(codes) or (is_labelled and re.search("[nrzRS]", codes)) or (is_labelled and codes.endswith("L")):
        return "place"
    if re.search("[UVQDK]", codes):
        return "body"
    return "weak" if len(codes) < 10 and "Y" not in codes else ""


def _candidate(tagged: Tagged, span: Span, features: dict[str, float]) -> Candidate:
    reading = tagged.reading
    codes, text = reading.codes[span.start : span.end], reading.text(span)
    lines = reading.line_at[span.end - 1] - reading.line_at[span.start] + 1
    around = reading.codes[max(0, span.start - 15) : span.end + 15]
    features |= place_of(reading, span) | {f"has={code}": codes.count(code) for code in "zSRLnrUDwYJ"}
    features |= {
        "crf": tagged.probability("address", span),
        "crf_before": tagged.probability("address", Span(span.start - 1, span.start)) if span.start else 0,
        "crf_after": tagged.probability("address", Span(span.end, span.end + 1))
        if span.end < len(reading.codes)
        else 0,
        "lines": lines,
        "letters": len(text),
        "near_contact": "T" in around or "E" in around,
        "home": "home" in reading.words(span.start - 4, span.start),
    }
    get, section = features.get, reading.section(span.start)
    score = 0.6 * get("labelled", 0) + 0.8 * ("z" in codes) + 0.3 * ("S" in codes) + 0.3 * ("R" in codes) - 0.6
    score += 0.4 * get("near_contact", 0) + 0.2 * get("whole", 0) + 0.1 * (section in ("top", "contact"))
    score -= (
        (len(codes) < 2 and codes != "r")
        + (section in ELSEWHERE or section in ("staff", "education"))
        + get("home", 0)
        + 0.5 * ("Y" in codes)
    )
    return Candidate("address", text, score, features, span, reading.line_at[span.start])
