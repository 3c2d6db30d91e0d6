"""Which university, field or year goes with which degree, in sentences and in lists."""

import re
from bisect import bisect_left
from itertools import takewhile

from peerlode_extractor.pages.candidates.diplomas import Degree
from peerlode_extractor.pages.mentions import Mention
from peerlode_extractor.pages.reading import Reading

REACH = 3  # lines
_NEW_CLAUSE = {"joined", "joining", "worked", "moved", "became", "spent", "served", "postdoc"}


class Pairing:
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
                scope = [self._best(scope)]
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

    def _best(self, scope: list[Mention]) -> Mention:
        first = scope[0]
        if first.kind == "date":  # a start and an end in cells of their own
            following = self._between(first.span.end, first.span.end + 2)
            return following[0] if following and 0 < int(following[0].text) - int(first.text) < 8 else first
        for other in scope[1:3] if first.kind in ("unit", "name") else ():
            if other.kind == "institution" and not re.search(
                "[wJY&;]", self.reading.codes[first.span.end : other.span.start].replace("F&", "")
            ):
                return other
        return first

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
        is_dated_first = lead and lead[0].kind == "date" and lead[0].span.start == start and len(peers) > 1
        if is_dated_first or (lead and not last):  # "1990: B.S.; 1994: Ph.D."
            scope = self._between(edges[order], edges[order + 1])
            is_prose = self.reading.cues[group[0].at] in ("present", "past") and lead[0].kind != "date"
            return [] if is_prose else scope[-1:] or (lead[-1:] if lead[0].kind != "date" else [])
        turns = (at for at in range(edges[order + 1], end) if self.reading.tokens[at].word in _NEW_CLAUSE)
        end = next(turns, end)  # "After my Ph.D., I joined"
        scope = self._between(edges[order + 1], min(end, edges[order + 2]))
        later = self._between(edges[order + 2], end)
        if (
            not scope
            and later
            and not {"all", "both"}.isdisjoint(self.reading.words(later[-1].span.start - 3, later[-1].span.start))
        ):
            return later[-1:]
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
            while following := [other for other in self.degree_lines if last < other <= last + REACH + 2]:
                last = max(following)
            return after if self._beside(last, 1) else before
        side = before or after
        other = reading.line_at[side[0].span.start] if side else line
        rivals = [closeness(reading, other, rival) for rival in self.degree_lines if 0 < abs(rival - line) < 8]
        return side if closeness(reading, other, line) >= max(rivals, default=0) else []

    def _beside(self, line: int, step: int) -> list[Mention]:
        reading = self.reading
        for other in range(line + step, line + step * (REACH + 1), step):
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
