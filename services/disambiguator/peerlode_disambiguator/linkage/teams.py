"""Lines up the author lists of one paper's records, whatever their order and spelling."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from peerlode_core.stubs.common.v1.common_pb2 import Author, Record
from peerlode_disambiguator.identity import matching
from peerlode_disambiguator.identity.names import Name, parse, parsed
from peerlode_disambiguator.linkage.sources import Sourced

MOST_TRIES = 30  # among the authors of one family name, so that a huge team costs no quadratic time


class Member(NamedTuple):
    """One record's author."""

    record: int
    place: int
    printed: str
    name: Name
    author: Author


def members(number: int, record: Record) -> list[Member]:
    """The authors who are somebody: "et al." is not, but a nameless author with an id is."""
    found = []
    for place, author in enumerate(record.authors):
        if name := parse(printed := author.name):
            found.append(Member(number, place, printed, name, author))
        elif author.id or author.orcid:
            printed = printed or author.id or author.orcid
            found.append(Member(number, place, printed, parsed(printed), author))
    return found


def agreement(a: Record, b: Record) -> float | None:
    """The share of the shorter list that the other has too, or None if there is nothing to compare.

    An erased author leaves an empty place in both, which counts, so that an erasure takes no paper apart.
    """
    ours, theirs = members(0, a), members(0, b)
    erased = min(sum(not author.ByteSize() for author in record.authors) for record in (a, b))
    size = min(len(ours), len(theirs)) + erased
    return (len(_pair(ours, theirs, _SURE)) + erased) / size if size else None


def line_up(records: Sequence[Sourced]) -> dict[int, list[Member]]:
    """Each position of the paper, with the records' authors who stand there, the best printed name first.

    The longest list gives the positions. Authors whom it lacks follow.
    """
    longest, *others = sorted(records, key=lambda r: -len(r.record.authors))
    team = {member.place: [member] for member in members(longest.id, longest.record)}
    size = len(longest.record.authors)
    for other in others:
        theirs = members(other.id, other.record)
        passes = _SURE + _LIKELY + _BY_PLACE * (len(other.record.authors) == len(longest.record.authors))
        positions = _pair([same[0]._replace(place=position) for position, same in team.items()], theirs, passes)
        for member in theirs:
            if (position := positions.get(member.place)) is None:
                position, size = size, size + 1
            team.setdefault(position, []).append(member)
    for same in team.values() if others else ():
        same.sort(key=_vagueness)
    return team


# A pass is the keys to file an author under, and whether the names must match too.
_Pass = tuple[Callable[[Member], Iterable[Hashable]], bool]
_SURE: tuple[_Pass, ...] = (
    (lambda member: filter(None, [member.author.orcid]), False),
    (lambda member: [member.name], False),
    (lambda member: [reading.family for reading in matching.readings(member.name)], True),
)
_LIKELY: tuple[_Pass, ...] = (
    (lambda member: [(member.name.first[:1], member.name.last)], False),
    (lambda member: [member.name.last], False),
)
_BY_PLACE: tuple[_Pass, ...] = ((lambda member: [member.place], False),)


def _pair(ours: list[Member], theirs: list[Member], passes: Sequence[_Pass]) -> dict[int, int]:
    """From their places to ours."""
    pairs: dict[int, int] = {}
    free = {member.place: member for member in ours}
    for keys, names_must_match in passes:
        filed = defaultdict[Hashable, OrderedDict[int, Member]](OrderedDict)
        for member in free.values():
            for key in keys(member):
                filed[key][member.place] = member
        for member in (member for member in theirs if member.place not in pairs):
            others = (other for key in keys(member) for other in islice(filed[key].values(), MOST_TRIES))
            fitting = (o for o in others if not names_must_match or matching.match(member.name, o.name) is not None)
            if other := next(fitting, None):
                pairs[member.place] = free.pop(other.place).place
                for key in keys(other):
                    filed[key].pop(other.place, None)
    return pairs


def _vagueness(member: Member) -> tuple[bool, bool, int, bool]:
    printed, name = member.printed, member.name
    return len(name.first) < 2, printed.isupper() or printed.islower(), -len(name.given), printed.isascii()
