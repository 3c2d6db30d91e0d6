"""Conflicts of interest between a call's manuscripts and its pool, each with its reason."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

from peerlode_core.institutions import named_in, same
from peerlode_core.stubs.disambiguator.v1.screening_pb2 import Entry, Finding, ScreenResponse
from peerlode_core.stubs.search.v1.reviews_pb2 import Call
from peerlode_search.catalogue import Catalogue
from peerlode_search.reviewing.calls import Roster, label
from peerlode_search.reviewing.policies import windows_of
from peerlode_search.reviewing.pool import Pool
from peerlode_search.reviewing.ties import Ties
from peerlode_search.reviewing.workplaces import Colleagues, Workplace, workplaces

FEW_CANDIDATES = 3  # of an ambiguous name with more, the institutions together would rule out strangers by the hundred


class Conflict(NamedTuple):
    rule: str
    text: str
    paper: int = 0
    is_final: bool = False  # no override clears it
    workplaces: tuple[Workplace, Workplace] | None = None  # the member's and the author's, put in words when shown


Found = Iterator[tuple[int, Conflict]]  # with the pool's member


class Conflicts:
    """`titled` gives, for a manuscript, the members who have published a paper of that very title, and the paper."""

    def __init__(
        self,
        call: Call,
        roster: Roster,
        screened: ScreenResponse,
        pool: Pool,
        catalogue: Catalogue,
        titled: Mapping[int, Sequence[tuple[int, int]]],
    ) -> None:
        self._call, self._roster, self._screened, self._pool, self._titled = call, roster, screened, pool, titled
        self.windows, self._members = windows_of(call.policy), defaultdict[int, list[int]](list)
        for member, finding in enumerate(screened.pool):
            for person in finding.likely:
                self._members[person].append(member)
        self._ties, self._people = Ties(catalogue, self._members), cache(self._people_of)
        self._places = [self._workplaces(m.who, f.likely) for m, f in zip(call.pool, screened.pool, strict=True)]
        self._colleagues = Colleagues(self._places)
        self._written = defaultdict[int, list[int]](list)
        for manuscript, authors in enumerate(roster.authors):
            for author in authors:
                self._written[author].append(manuscript)
        self._shunners = defaultdict[int, list[int]](list)
        for member, shunned in enumerate(roster.shunned_by_members):
            for other in shunned:
                self._shunners[other].append(member)
        self._shunned_places = Colleagues([self._institutions(shunned) for shunned in roster.shunned_by_members])

    def of(self, manuscript: int) -> dict[int, list[Conflict]]:
        """By member, the gravest first. Overrides are not applied."""
        found = defaultdict[int, list[Conflict]](list)
        for rule in self._authorship, self._declared, self._collaboration, self._same_call, self._institution:
            for member, conflict in rule(manuscript):
                found[self._pool.firsts[member]].append(conflict)
        return found

    def gaps_of_manuscript(self, manuscript: int) -> list[str]:
        """Why the rules cannot clear anyone."""
        gaps = [] if self._roster.authors[manuscript] else ["the manuscript names no authors"]
        for author, people in self._people(manuscript).items():
            places = self._workplaces(self._roster.others[author], people)
            gaps += self._gaps(f"the author {self._name(author)}", self._screened.others[author], places)
        return gaps

    def gaps_of_member(self, member: int) -> list[str]:
        return self._gaps("the reviewer", self._screened.pool[member], self._places[member])

    def _gaps(self, who: str, finding: Finding, places: list[Workplace]) -> list[str]:
        if finding.state != "found":
            return [f"{who} was not identified" if finding.likely else f"{who} is not in the network"]
        gaps = [f"{who} has no known institution"] * (not places and self.windows.institution_years >= 0)
        is_undated = self.windows.advisor_years >= 0 and not self._ties.first_year(finding.likely[0])
        return gaps + [f"{who} has no dated papers"] * is_undated

    def _authorship(self, manuscript: int) -> Found:
        for author in self._roster.authors[manuscript]:
            twins = self._screened.twins[author]
            for member in twins.pool:
                is_sure = member in twins.surely
                text = f"{'is' if is_sure else 'may be'} the author {self._name(author)}"
                yield member, Conflict("author", text, is_final=is_sure)
        for member, paper in self._titled.get(manuscript, ()):
            yield member, Conflict("author", "published a paper of the same title", paper)

    def _declared(self, manuscript: int) -> Found:
        def declared(text: str) -> Conflict:
            return Conflict("declared", text, is_final=True)

        for member in self._pool.pairs["conflict"].get(manuscript, ()):
            yield member, declared("a conflict is declared")
        for other in self._roster.shunned[manuscript]:
            yield from ((member, declared("the authors declare a conflict")) for member in self._twins(other))
        for shunned in self._institutions(self._roster.shunned[manuscript]):
            for member, _ in self._colleagues.at(shunned.place, self._year(manuscript)):
                yield member, declared(f"the authors declare a conflict with {shunned.place}")
        for author, people in self._people(manuscript).items():
            for other in self._screened.twins[author].others:
                for member in self._shunners.get(other, ()):
                    yield member, declared(f"declares a conflict with the author {self._name(author)}")
            for theirs in self._workplaces(self._roster.others[author], people):
                for member, shunned in self._shunned_places.at(theirs.place, 0) if theirs.is_current else ():
                    yield member, declared(f"declares a conflict with {shunned.place}")

    def _collaboration(self, manuscript: int) -> Found:
        def is_within(year: int, window: float) -> bool:
            return window >= 0 and (not year or year >= self._year(manuscript) - window)

        for author, people in self._people(manuscript).items():
            is_found = self._screened.others[author].state == "found"
            who = f"{'the author' if is_found else 'someone who may be the author'} {self._name(author)}"
            for person in people:
                for other, rows in self._ties.joint_rows(person).items():
                    found = []
                    for role, pair in ("advisor", (other, person)), ("student", (person, other)):
                        tie = self._ties.advised(*pair) if len(rows) > 1 else None
                        if tie and is_within(tie.year, self.windows.advisor_years):
                            found.append(Conflict("advisor", f"was likely the {role} of {who}", tie.paper))
                    if is_within((tie := self._ties.latest(rows)).year, self.windows.coauthor_years):
                        found.append(Conflict("coauthor", f"wrote with {who}", tie.paper))
                    yield from ((member, conflict) for member in self._members[other] for conflict in found)

    def _same_call(self, manuscript: int) -> Found:
        for author in self._roster.authors[manuscript] if self.windows.coauthor_years >= 0 else ():
            twins = [twin for twin in self._screened.twins[author].others if not self._are_apart(author, twin)]
            for elsewhere in sorted({one for twin in twins for one in self._written.get(twin, ())} - {manuscript}):
                where = f"manuscript {self._call.manuscripts[elsewhere].id} of this call"
                for other in set(self._roster.authors[elsewhere]).difference(twins):
                    for member in self._screened.twins[other].pool:
                        verb = "wrote" if member in self._screened.twins[other].surely else "may have written"
                        yield member, Conflict("coauthor", f"{verb} {where} with the author {self._name(author)}")

    def _institution(self, manuscript: int) -> Found:
        since = self._year(manuscript) - self.windows.institution_years
        for author, people in self._people(manuscript).items() if self.windows.institution_years >= 0 else ():
            seen, text = set[int](), f"shares an institution with the author {self._name(author)}"
            for theirs in self._workplaces(self._roster.others[author], people):
                for member, own in self._colleagues.at(theirs.place, since) if theirs.counts(since) else ():
                    if member not in seen:
                        seen.add(member)
                        yield member, Conflict("institution", text, workplaces=(own, theirs))

    def _people_of(self, manuscript: int) -> dict[int, list[int]]:
        """Whose ties count for each author. Of namesakes, those who have written with another of the authors."""
        likely = {author: list(self._screened.others[author].likely) for author in self._roster.authors[manuscript]}
        for author, people in likely.items():
            if len(people) > 1:
                team = {person for other, theirs in likely.items() if other != author for person in theirs}
                likely[author] = [p for p in people if not team.isdisjoint(self._ties.coauthors(p))] or people
        return likely

    def _are_apart(self, one: int, other: int) -> bool:
        """Namesakes in one call, who give different institutions and addresses."""
        a, b = self._roster.others[one], self._roster.others[other]
        if (
            self._screened.others[one].person.id
            and self._screened.others[one].person == self._screened.others[other].person
        ):
            return False
        is_one_address = bool(a.email) and a.email.lower() == b.email.lower()
        places = [f"{entry.affiliation}; {entry.email}" for entry in (a, b)]
        return not is_one_address and all(map(named_in, places)) and not same(*places)

    def _twins(self, other: int) -> Sequence[int]:
        return self._screened.twins[other].pool

    def _workplaces(self, entry: Entry, people: Sequence[int]) -> list[Workplace]:
        return workplaces(entry, people if len(people) <= FEW_CANDIDATES else (), self._screened.dossiers)

    def _institutions(self, others: list[int]) -> list[Workplace]:
        entries = (self._roster.others[other] for other in others)
        return [Workplace(entry.affiliation) for entry in entries if not label(entry)]

    def _name(self, other: int) -> str:
        entry = self._roster.others[other]
        return entry.name or self._screened.others[other].person.name or label(entry) or "without a name"

    def _year(self, manuscript: int) -> int:
        return self._call.manuscripts[manuscript].year or date.today().year
