"""A call's pool once it is screened: who each member is, and what is said about pairs."""

from collections import defaultdict

from peerlode_core.errors import InvalidError
from peerlode_core.stubs.disambiguator.v1.screening_pb2 import Entry, Finding, ScreenResponse
from peerlode_core.stubs.search.v1.reviews_pb2 import Call, Party
from peerlode_search.reviewing.calls import PAIR_KINDS, Roster, label, listing

Pairs = dict[int, dict[int, float]]  # by manuscript and member; the value is a bid


def party(entry: Entry, finding: Finding, with_candidates: bool = False) -> Party:
    return Party(
        source_id=label(entry),
        name=entry.name or finding.person.name,
        email=entry.email,
        affiliation=entry.affiliation or finding.person.affiliation,
        person=finding.person.id,
        state=finding.state,
        candidates=finding.candidates if with_candidates else (),
    )


class Pool:
    def __init__(self, call: Call, roster: Roster, screened: ScreenResponse, is_given: bool) -> None:
        self.parties = [party(m.who, found, True) for m, found in zip(call.pool, screened.pool, strict=True)]
        self.notices: list[str] = []
        self.firsts = self._firsts()
        if not is_given:
            for one, found in zip(self.parties, screened.pool, strict=True):
                one.source_id = next((source.value for source in found.person.source_ids), "")
        self.pairs: dict[str, Pairs] = {kind: defaultdict(dict) for kind in PAIR_KINDS}
        self._place_pairs(call, roster, screened, is_given)

    def name(self, member: int) -> str:
        one = self.parties[member]
        return one.name or one.source_id

    def _firsts(self) -> list[int]:
        """Someone who is listed twice would otherwise fill two seats of one paper."""
        seen, firsts = dict[str, int](), []
        for place, one in enumerate(self.parties):
            marks = list(filter(None, (one.person, one.email.lower(), f"{one.source_id}\0{one.name}")))
            firsts.append(min((seen[mark] for mark in marks if mark in seen), default=place))
            seen |= dict.fromkeys(marks, firsts[-1])
        if twice := [self.parties[place].source_id for place, first in enumerate(firsts) if first != place]:
            self.notices.append(f"Listed more than once in the pool, and counted once: {listing(twice)}.")
        return firsts

    def _place_pairs(self, call: Call, roster: Roster, screened: ScreenResponse, is_given: bool) -> None:
        manuscripts = {manuscript.id: place for place, manuscript in enumerate(call.manuscripts)}
        no_manuscript, nobody = dict[str, None](), dict[str, None]()
        for pair in call.pairs:
            if (other := roster.strangers.get(pair.reviewer)) is None:
                members, is_known = roster.labelled(pair.reviewer), True
            else:
                members = set(screened.twins[other].surely or screened.twins[other].pool)
                is_known = not is_given and bool(screened.others[other].likely)
            members = {self.firsts[member] for member in members}
            what = f"The {pair.kind} pair of {pair.manuscript[:100]!r} and {pair.reviewer[:100]!r}"
            if len(members) > 1 and pair.kind not in ("conflict", "declined"):
                raise InvalidError(
                    f"{what} may mean {listing([self.parties[one].source_id for one in sorted(members)])}."
                )
            place = manuscripts.get(pair.manuscript.strip())
            if (place is None or not members) and pair.kind == "forced":
                raise InvalidError(f"{what} names {'nobody in the pool' if place is not None else 'no manuscript'}.")
            if place is None:
                no_manuscript[pair.manuscript] = None
            elif members:
                self.pairs[pair.kind][place].update(dict.fromkeys(members, pair.bid))
            elif not is_known:
                nobody[pair.reviewer] = None
        for what, unplaced in ("manuscripts that the call lacks", no_manuscript), ("people outside the pool", nobody):
            if unplaced:
                self.notices.append(f"Pairs were ignored that name {what}: {listing(list(unplaced))}.")
