"""Each degree paired with the universities, fields and years around it."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from peerlode_extractor.pages.candidates.candidate import Candidate
from peerlode_extractor.pages.candidates.diplomas import Degree, degrees_in, groups_of, ownership
from peerlode_extractor.pages.candidates.pairing import REACH, Pairing, closeness
from peerlode_extractor.pages.mentions import Mention
from peerlode_extractor.pages.page import LEVELS
from peerlode_extractor.pages.reading import Reading, Span
from peerlode_extractor.pages.sections import ELSEWHERE
from peerlode_extractor.pages.tagging import Tagged

_MOST_DEGREES = 24


def candidates(tagged: Tagged) -> Iterator[Candidate]:
    reading = tagged.reading
    degrees = sorted(degrees_in(reading), key=lambda degree: reading.section(degree.at) in ELSEWHERE)[:_MOST_DEGREES]
    if not degrees:
        return
    groups = groups_of(reading, sorted(degrees))
    parts = {part: _mentions(tagged, part) for part in ("university", "major", "date")}
    chosen = {
        part: Pairing(reading, groups, [m for m in mentions if _is_plain(reading, m)]).chosen()
        for part, mentions in parts.items()
    }
    for group in groups:
        for degree in group:
            own, grounds = ownership(reading, degree, group, chosen)
            for part, mentions in parts.items():
                yield from _pairs(tagged, part, degree, groups, mentions, chosen[part], own, grounds)


def _mentions(tagged: Tagged, part: str) -> list[Mention]:
    reading = tagged.reading
    kinds = {"university": ("institution", "name", "unit"), "major": ("subject",), "date": ("date",)}[part]
    found = [mention for mention in tagged.mentions if mention.kind in kinds]
    if part == "date":
        return found
    taken = {mention.span for mention in found}
    found += [Mention("tagged", span, reading.text(span)) for span in tagged.spans(part) if span not in taken]
    found.sort(key=lambda mention: mention.span)
    nouns = (
        ("university", "institution", "institute", "school", "department")
        if part == "university"
        else ("field", "subject", "discipline", "major")
    )
    for at in (at for at, token in enumerate(reading.tokens[:-1]) if token.word == "same"):
        earlier = [m for m in found if m.span.end <= at and m.kind in ("institution", "subject")]
        if earlier and reading.tokens[at + 1].word in nouns:
            found.append(earlier[-1]._replace(span=Span(at, at + 2)))
    return sorted(found, key=lambda mention: mention.span)


def _is_plain(reading: Reading, mention: Mention) -> bool:
    """Whether the rules would take the mention for what it seems."""
    start, end = mention.span
    codes, before = reading.codes[start:end], reading.codes[max(0, start - 2) : start]
    if mention.kind == "name":
        is_set_off = re.search(r"[PMB]Y?[,(]$", reading.codes[max(0, start - 3) : start]) and "F" not in codes
        return (
            "K" in codes
            or bool(is_set_off and reading.code(end, start) in ",)$")
            or (bool(re.search("[ga]t?$", before)) and reading.cues[start] != "others")
        )
    if mention.kind == "unit":
        return bool(re.match("[CLK]+F?Do", codes) or (re.match("V|[CLK]+F?D$", codes) and re.search("[ga]t?$", before)))
    if mention.kind == "subject":
        is_minor = not {"minor", "thesis", "dissertation"}.isdisjoint(reading.words(start - 3, start))
        return not is_minor and (before.endswith("i") or (codes[-1] in "FC" and reading.cues[start] != "others"))
    return mention.kind != "tagged"


def _pairs(
    tagged: Tagged,
    part: str,
    degree: Degree,
    groups: list[list[Degree]],
    mentions: list[Mention],
    chosen: dict[Degree, Mention],
    own: float,
    grounds: dict[str, float],
) -> Iterator[Candidate]:
    reading, at = tagged.reading, degree.at
    line, sentence = reading.line_at[at], reading.sentence(at)
    middle, pick = bisect_left(mentions, at, key=lambda mention: mention.span.start), chosen.get(degree)
    others = [group[0].at for group in groups if degree not in group]
    for place in range(max(0, middle - 4), min(len(mentions), middle + 10)):
        mention = mentions[place]
        span, other_line = mention.span, reading.line_at[mention.span.start]
        crf, is_plain = tagged.probability(part, span), _is_plain(reading, mention)
        low, high = sorted((at, span.start))
        between = sum(low < other < high for other in others)
        is_near = abs(other_line - line) <= REACH and high - low < 50 and between < 2 and -2 <= place - middle < 5
        is_unlikely = not is_plain and crf < 0.05 and not (0 < span.start - at < 12 and other_line == line)
        if not mention.text or (mention != pick and (not is_near or is_unlikely or (own < 0 and crf < 0.2))):
            continue
        codes, rivals = reading.codes[span.start : span.end], [reading.line_at[other] for other in others]
        nearest = max(
            (closeness(reading, other_line, rival) for rival in rivals if abs(rival - other_line) < 6), default=0
        )
        features = grounds | {
            "crf": crf,
            "chosen": mention == pick,
            "as_chosen": bool(pick and pick.text == mention.text),
            "overlaps_chosen": bool(pick and pick.span.start < span.end and span.start < pick.span.end),
            "anothers_choice": any(mention == found and other.level != degree.level for other, found in chosen.items()),
            "plain": is_plain,
            f"kind={mention.kind}": 1,
            f"before={reading.code(span.start - 1, span.start)}": 1,
            f"after={reading.code(span.end, span.end - 1)}": 1,
            "cue_changed": reading.cues[span.start] != reading.cues[at],
            "distance": span.start - at,
            "lines": other_line - line,
            "same_sentence": sentence.start <= span.start < sentence.end,
            "degrees_between": between,
            "mentions_between": place - middle,
            "jobs_between": reading.codes[low + 1 : high].count("J"),
            "seats_between": sum(map(reading.codes[low + 1 : high].count, "UQK")),
            "closer": closeness(reading, other_line, line) - nearest if nearest else 9,
            "tokens": len(codes),
            "letters_long": len(mention.text),
            "known": "K" in codes,
            "seat": "U" in codes or "Q" in codes,
            "place": not codes.strip("L"),
            "field": "F" in codes or "f" in codes,
            "mention_line_length": len(reading.line(span.start).text),
            "open": mention.is_open,
            "latin": max(mention.text) < "\u2e80",
        }
        if part == "date":
            features["years_fit"] = _fit(degree, mention.text, chosen)
        shown = Span(min(at, span.start), max(at + 1, span.end))
        rule = own + 0.3 * sum(grounds[f"has_{other}"] for other in ("university", "major", "date")) - 0.6
        yield Candidate(
            f"{degree.level}_{part}",
            mention.text,
            rule if mention == pick else min(rule, 1) - 1.5,
            features,
            span,
            line,
            shown=shown,
        )


def _fit(degree: Degree, year: str, chosen: dict[Degree, Mention]) -> int:
    """The other degrees whose years agree with this one's, less those that contradict it."""
    rank = LEVELS.index(degree.level)
    pairs = [(LEVELS.index(other.level), found.text) for other, found in chosen.items() if other.level != degree.level]
    return sum(0 if theirs == year else 1 if (other > rank) == (theirs < year) else -2 for other, theirs in pairs)
