"""Checks a call, fills in its defaults, and lists the people that it names."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from peerlode_core.errors import InvalidError, TooLargeError
from peerlode_core.stubs.disambiguator.v1.screening_pb2 import Entry
from peerlode_core.stubs.search.v1.reviews_pb2 import Call, Member
from peerlode_core.text import LONGEST_QUERY, fold
from peerlode_search.reviewing.policies import windows_of

TASKS = "affinity", "reviewers", "panels", "assignments"
PAIR_KINDS = "conflict", "clear", "bid", "forced", "accepted", "declined"
MOST_MANUSCRIPTS, MOST_MEMBERS, MOST_PAIRS, MOST_MATCHES = 20_000, 20_000, 50_000_000, 500_000
MOST_SEATS, MOST_FIELDS, LARGEST_LOAD = 200, 20, 100_000
DEFAULT_LIMITS = {"reviewers": 10, "panels": 6}
DEFAULT_SEATS, DEFAULT_BID_WEIGHT = 3, 0.2


def complete(call: Call) -> None:
    _one_of("task", call.task, TASKS)
    call.objective = call.objective or "total"
    _one_of("objective", call.objective, ("total", "fair"))
    windows_of(call.policy)
    call.limit, call.per_paper = call.limit or DEFAULT_LIMITS.get(call.task, 0), call.per_paper or DEFAULT_SEATS
    call.bid_weight = call.bid_weight if call.HasField("bid_weight") else DEFAULT_BID_WEIGHT
    for name in "limit", "per_paper", "alternates", "bid_weight":
        _between(name, getattr(call, name), 0, MOST_SEATS)
    _check_manuscripts(call)
    _check_pool(call)
    for pair in call.pairs:
        _one_of("kind of a pair", pair.kind, PAIR_KINDS)
        _between("a bid", pair.bid, -1, 1)
    shown = call.per_paper + call.alternates if call.task == "assignments" else call.limit
    if len(call.manuscripts) * shown > MOST_MATCHES:
        raise TooLargeError(f"The call asks for more than {MOST_MATCHES:,} matches.")


def check_size(call: Call) -> None:
    if len(call.pool) > MOST_MEMBERS or len(call.pool) * len(call.manuscripts) > MOST_PAIRS:
        raise TooLargeError(
            f"A call has at most {MOST_MEMBERS:,} candidates and {MOST_PAIRS:,} pairs. Split it, or narrow the pool."
        )


def label(entry: Entry) -> str:
    """What the sheet calls a person."""
    named = f"{entry.name} ({entry.affiliation})" if entry.name and entry.affiliation else entry.name
    return entry.id or entry.person or entry.email or entry.orcid or named


def listing(names: Sequence[str], shown: int = 10) -> str:
    return ", ".join(names[:shown]) + f" and {len(names) - shown:,} more" * (len(names) > shown)


class Roster:
    """Everyone whom a call names apart from its pool, once each. The lists hold places in `others`."""

    def __init__(self, call: Call) -> None:
        self.others: list[Entry] = []
        self._places: dict[bytes, int] = {}
        self.authors = [self._add(manuscript.authors) for manuscript in call.manuscripts]
        self.shunned = [self._add(manuscript.conflicts) for manuscript in call.manuscripts]
        self.shunned_by_members = [self._add(member.conflicts) for member in call.pool]
        self._by_label, self._by_anything = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
        for place, who in enumerate(member.who for member in call.pool if call.pairs):
            self._by_label[label(who)].add(place)
            for key in filter(None, (label(who), who.person, who.email, who.orcid, who.name)):
                self._by_anything[fold(key)].add(place)
        unlabelled = {text for text in {pair.reviewer for pair in call.pairs} if not self.labelled(text)}
        self.strangers = {text: self._add([_entry(text)])[0] for text in sorted(unlabelled)}

    def labelled(self, reference: str) -> set[int]:
        """The pool's members that go by a reference. Two ids may differ only in case, so the very label comes first."""
        return self._by_label.get(reference) or self._by_anything.get(fold(reference), set())

    def _add(self, entries: Iterable[Entry]) -> list[int]:
        places = []
        for entry in entries:
            places.append(self._places.setdefault(entry.SerializeToString(), len(self.others)))
            if places[-1] == len(self.others):
                self.others.append(entry)
        return list(dict.fromkeys(places))


def _entry(reference: str) -> Entry:
    return Entry(email=reference) if "@" in reference else Entry(id=reference, name=reference * (" " in reference))


def _check_manuscripts(call: Call) -> None:
    if not call.manuscripts:
        raise InvalidError("The call has no manuscripts.")
    if len(call.manuscripts) > MOST_MANUSCRIPTS:
        raise TooLargeError(f"A call has at most {MOST_MANUSCRIPTS:,} manuscripts.")
    for number, manuscript in enumerate(call.manuscripts, 1):
        manuscript.id = manuscript.id.strip() or str(number)
        if not (manuscript.title + manuscript.abstract).strip():
            raise InvalidError(f"Manuscript {manuscript.id[:100]} has no title and no abstract.")
        if len(manuscript.title) + len(manuscript.abstract) >= LONGEST_QUERY or len(manuscript.fields) > MOST_FIELDS:
            raise TooLargeError(
                f"Manuscript {manuscript.id[:100]} has more than {LONGEST_QUERY:,} characters or {MOST_FIELDS} fields."
            )
        _between("a manuscript's seats", manuscript.seats, 0, MOST_SEATS)
        _between("a manuscript's year", manuscript.year, 0, 9999)
    if repeated := [name[:100] for name, uses in Counter(m.id for m in call.manuscripts).items() if uses > 1]:
        raise InvalidError(f"More than one manuscript has the id {listing(repeated)}.")


def _check_pool(call: Call) -> None:
    if not call.pool and call.task in ("affinity", "assignments"):
        raise InvalidError("The call has no pool of reviewers.")
    check_size(call)
    for number, member in enumerate(call.pool, 1):
        if not label(member.who).strip():
            raise InvalidError(f"Member {number} of the pool has no id, ORCID, e-mail address or name.")
    limited: list[Call | Member] = [call, *call.pool]
    for limits in limited:
        _between("a load", limits.min_load, 0, LARGEST_LOAD)
        _between("a load", limits.max_load, 0, LARGEST_LOAD)
        if limits.HasField("max_load") and limits.min_load > limits.max_load:
            raise InvalidError(f"A minimum load of {limits.min_load} is above its maximum of {limits.max_load}.")


def _one_of(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InvalidError(f"The {name} is one of {', '.join(choices)}.")


def _between(name: str, value: float, least: int, most: int) -> None:
    if math.isnan(value) or not least <= value <= most:
        raise InvalidError(f"{name[0].upper()}{name[1:].replace('_', '-')} is from {least} to {most:,}.")
