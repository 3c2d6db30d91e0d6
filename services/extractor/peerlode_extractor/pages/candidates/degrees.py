"""Each degree paired with the universities, fields and years around it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from peerlode_extractor.pages.candidates.candidate import Candidate, place_of
from peerlode_extractor.pages.lexicon import word_set
from peerlode_extractor.pages.mentions import Mention
from peerlode_extractor.pages.page import LEVELS
from peerlode_extractor.pages.reading import Reading, Span
from peerlode_extractor.pages.sections import ELSEWHERE
from peerlode_extractor.pages.tagging import Tagged

_STUDENTS = (
    r"ph\.? ?d|dphil|(?<![-t])\b(?<!-)doctoral",
    r"master|m\.? ?(?:sc?|phil|eng|tech)\b",
    r"undergrad|bachelor|b\.? ?(?:sc?|tech)\b",
)
_GLUE = re.compile(r"(?:[,&/t|]|\(?[YA]\)?|w(?!w{2})|[PMB]|[()])*")
_NOT_DEGREES = word_set(
    "students candidates program programs programme programmes position positions fellowship fellowships scholarship "
    "advisor advisors adviser supervisor supervisors graduates alumni course courses level applicants theses committee "
    "award forum symposium consortium intern internship opening openings projects word windows"
)
_UNFINISHED = {"expected", "pursuing", "pursue", "ongoing", "anticipated", "progress", "towards", "toward", "candidate"}
_MOST_DEGREES, _REACH = 24, 3  # lines


class Degree(NamedTuple):
    at: int
    level: str
    is_student: bool  # named as in "I was a PhD student at"


def candidates(tagged: Tagged) -> Iterator[Candidate]:
    reading = tagged.reading
    degrees = sorted(_degrees(reading), key=lambda degree: reading.section(degree.at) in ELSEWHERE)[:_MOST_DEGREES]
    if not degrees:
        return
    groups = _groups(reading, sorted(degrees))
    parts = {part: _mentions(tagged, part) for part in ("university", "major", "date")}
    chosen = {
        part: _Pairing(reading, groups, [m for m in mentions if _is_plain(reading, m)]).chosen()
        for part, mentions in parts.items()
    }
    for group in groups:
        for degree in group:
            own, grounds = _ownership(reading, degree, group, chosen)
            for part, mentions in parts.items():
                yield from _pairs(tagged, part, degree, groups, mentions, chosen[part], own, grounds)


def _degrees(reading: Reading) -> Iterator[Degree]:
    for match in re.finditer("[PMBJ]", reading.codes):
        at = match.start()
        if reading.is_about_another(at):
            continue
        if match[0] != "J":
            if _NOT_DEGREES.isdisjoint(reading.words(at + 1, at + 2)) or reading.code(at + 1, at) == "$":
                yield Degree(at, LEVELS["PMB".index(match[0])], False)
        elif level := _studies(reading.tokens[at].text):
            yield Degree(at, level, True)


@lru_cache(maxsize=1 << 12)
def _studies(job: str) -> str:
    found = (level for level, form in zip(LEVELS, _STUDENTS, strict=True) if re.search(form, job.lower()))
    return "" if "post" in job.lower() else next(found, "")


def _groups(reading: Reading, degrees: list[Degree]) -> list[list[Degree]]:
    """Degrees that are named together: "the B.S. and M.S. degrees"."""
    groups: list[list[Degree]] = []
    for degree in degrees:
        last = groups[-1][-1].at if groups else 0
        between = reading.codes[last + 1 : degree.at]
        if (
            groups
            and reading.line_at[last] == reading.line_at[degree.at]
            and _GLUE.fullmatch(between[:12] + "#" * (len(between) > 11))
        ):
            groups[-1].append(degree)
        else:
            groups.append([degree])
    return groups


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
        return bool(re.match("[CLK]+F?Do", codes) or (codes[0] == "V" and re.search("[ga]t?$", before)))
    if mention.kind == "subject":
        is_minor = not {"minor", "thesis", "dissertation"}.isdisjoint(reading.words(start - 3, start))
        return not is_minor and (before.endswith("i") or (codes[-1] in "FC" and reading.cues[start] != "others"))
    return mention.kind != "tagged"


class _Pairing:
    """The rules' reading of which mention belongs to which degree."""

    def __init__(self, reading: Reading, groups: list[list[Degree]], mentions: list[Mention]) -> None:
        self.reading, self.groups, self.mentions = reading, groups, mentions
        self.starts = [mention.span.start for mention in mentions]
        self.degree_lines = {reading.line_at[group[0].at] for group in groups}

    def chosen(self) -> dict[Degree, Mention]:
        found = {}
        for group in self.groups:
            scope = self._in_sentence(group) or self._in_lines(group)
            if len(group) == 1 and scope:  # "from the School of Physics at Tarn University"
                scope = [next((m for m in scope[:2] if m.kind == "institution" and scope[0].kind == "unit"), scope[0])]
            levels = list(dict.fromkeys(degree.level for degree in group))
            for degree in group if scope else ():
                inline = self._between(degree.at, group[-1].at)
                is_list = len(scope) > 1 and (scope[0].kind == "date" or self._are_listed(scope[0], scope[1]))
                found[degree] = (
                    inline[0] if inline else scope[min(levels.index(degree.level), len(scope) - 1) * is_list]
                )
                if degree == group[-1] and self._between(group[0].at, degree.at):
                    found[degree] = (self._between(degree.at, self.reading.sentence(degree.at).end) or scope)[0]
        return found

    def _are_listed(self, first: Mention, second: Mention) -> bool:
        end = self.reading.sentence(first.span.start).end
        between = self.reading.codes[first.span.end : second.span.start]
        return (
            "respectively" in self.reading.words(second.span.end, end) and "&" in between and first.kind == second.kind
        )

    def _between(self, start: int, end: int) -> list[Mention]:
        return self.mentions[bisect_left(self.starts, start) : bisect_left(self.starts, end)]

    def _in_sentence(self, group: list[Degree]) -> list[Mention]:
        start, end = self.reading.sentence(group[0].at)
        line = self.reading.lines[self.reading.line_at[start]]
        if line.end - line.start < 25 and not any(end <= other[0].at < line.end for other in self.groups):
            end = line.end  # an entry whose parts end in full stops
        peers = [other for other in self.groups if start <= other[0].at < end]
        edges = [start, *(other[0].at for other in peers), end]
        order = peers.index(group)
        lead, last = self._between(start, edges[1]), self._between(edges[-2], end)
        if lead and not last:  # "1990: B.S.; 1994: Ph.D."
            scope = self._between(edges[order], edges[order + 1])
            is_prose = self.reading.cues[group[0].at] in ("present", "past") and lead[0].kind != "date"
            return [] if is_prose else scope[-1:] or (lead[-1:] if lead[0].kind != "date" else [])
        scope = self._between(edges[order + 1], edges[order + 2])
        later = self._between(edges[order + 2], end)
        is_shared = later and (
            later[0].kind not in ("date", "subject") or (later[0].kind == "date" and len(later) >= len(peers))
        )
        return scope or (later[order:] if is_shared and later[0].kind == "date" else later[:1] if is_shared else [])

    def _in_lines(self, group: list[Degree]) -> list[Mention]:
        """An entry of a list may take several lines, before its degree or after it."""
        reading, line = self.reading, self.reading.line_at[group[0].at]
        if len(reading.line(group[0].at).text) > 140:
            return []
        before, after = self._beside(line, -1), self._beside(line, 1)
        if before and after:
            near = [closeness(reading, line, reading.line_at[side[0].span.start]) for side in (before, after)]
            if near[0] != near[1]:
                return before if near[0] > near[1] else after
            last = line
            while following := [other for other in self.degree_lines if last < other <= last + _REACH + 2]:
                last = max(following)
            return after if self._beside(last, 1) else before
        side = before or after
        other = reading.line_at[side[0].span.start] if side else line
        rivals = [closeness(reading, other, rival) for rival in self.degree_lines if 0 < abs(rival - line) < 8]
        return side if closeness(reading, other, line) >= max(rivals, default=0) else []

    def _beside(self, line: int, step: int) -> list[Mention]:
        reading = self.reading
        for other in range(line + step, line + step * (_REACH + 1), step):
            if (
                other in self.degree_lines
                or other not in reading.lines
                or reading.sections[other] != reading.sections[line]
            ):
                break
            if len(reading.document.lines[other].text) < 140 and (found := self._between(*reading.lines[other])):
                return found
        return []


def closeness(reading: Reading, one: int, other: int) -> int:
    """How many blocks hold both lines."""
    paths = zip(reading.document.lines[one].path, reading.document.lines[other].path, strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], paths))


def _now_studied(reading: Reading) -> set[str]:
    """The degrees that the page's opening says the person is studying for."""
    return {
        _studies(reading.tokens[at].text)
        for at in (job.start() for job in re.finditer("J", reading.codes[:600]))
        if reading.section(at) in ("top", "about")
        and (reading.cues[at] == "present" or (not reading.cues[at] and reading.after_name(reading.line_at[at]) < 3))
    }


def _ownership(
    reading: Reading, degree: Degree, group: list[Degree], chosen: dict[str, dict[Degree, Mention]]
) -> tuple[float, dict[str, float]]:
    """Whether the degree is the person's own, and finished: the rules' score, and its grounds."""
    at, section = degree.at, reading.section(degree.at)
    start, end = reading.sentence(at)
    opening, cue, date = reading.words(start, at), reading.cues[at], chosen["date"].get(degree)
    cue = "earned" if cue == "others" and "earned" in reading.cues[start:at] else cue
    before = reading.codes[start:at]
    is_self = not {"i", "my", "he", "she", "his", "her"}.isdisjoint(opening) or "X" in before[:5]
    is_unfinished = bool(date and date.is_open) or not _UNFINISHED.isdisjoint(
        reading.words(max(start, at - 5), min(end, at + 3))
    )
    is_unfinished |= end - start < 12 and reading.tokens[end - 1].word in ("now", "present", "current")
    is_unfinished |= degree.is_student and cue not in ("past", "earned") and not (date and section == "education")
    is_anothers = (
        bool(re.match(r"[-|n.]{0,2}C{2,4}[,(:-]?$|C{1,3}w", before)) and "X" not in before and "my" not in opening
    )
    is_letters = bool(re.search(r"X[,(]?$", before))  # "Ada Quill, Ph.D."
    still_studies = degree.level in _now_studied(reading)
    score = (
        1.0 + 0.5 * (cue == "earned" or section == "education") - 1.6 * is_unfinished - 1.2 * is_anothers - is_letters
    )
    score -= (
        1.3 * (section in ELSEWHERE and not (is_self and cue == "earned"))
        + 2 * (cue in ("seeking", "others"))
        + 1.2 * still_studies
    )
    grounds = {f"degree_{name}": value for name, value in place_of(reading, Span(at, at + 1)).items()}
    return score, grounds | {
        "own": score,
        "self": is_self,
        "unfinished": is_unfinished,
        "anothers": is_anothers,
        "letters": is_letters,
        "student": degree.is_student,
        "still_studies": still_studies,
        "during": not {"during", "before", "prior", "after", "for", "to"}.isdisjoint(opening[-3:]),
        "office": "J" in before[-4:],  # "director of the MSc in"
        "thesis": not {"thesis", "dissertation"}.isdisjoint(reading.words(at + 1, at + 2)),
        "bare": len(reading.tokens[at].text) == 2,
        "group": len(group),
        "in_group": group.index(degree),
        "level": LEVELS.index(degree.level),
        **{f"has_{part}": degree in found for part, found in chosen.items()},
    }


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
        is_near = abs(other_line - line) <= _REACH and high - low < 50 and between < 2 and -2 <= place - middle < 5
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
