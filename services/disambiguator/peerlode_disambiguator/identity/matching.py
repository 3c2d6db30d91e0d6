"""Whether two names could be one person's, and the keys that find such names without comparing all pairs."""

from collections import defaultdict
from collections.abc import Collection
from enum import IntFlag, auto
from functools import cache, lru_cache
from typing import NamedTuple

from nicknames import NickNamer
from rapidfuzz.distance import OSA

from peerlode_disambiguator.identity.names import Name, Word, is_pinyin, without_umlauts

_OFTEN_DROPPED = frozenset(("md", "mohammad", "mohammed", "muhammad", "syed"))

Kin = dict[Name, set[Name]]


class Match(IntFlag):
    """How two compatible names agree."""

    FIRST_NAME = auto()  # both spell it out
    MIDDLE = auto()  # a middle name or initial agrees
    MIDDLE_MISSING = auto()  # one name has more of them
    VARIANT = auto()  # a nickname, a short form or a slip of the pen
    REARRANGED = auto()  # swapped, or a first name or one of two family names is left out


class Reading(NamedTuple):
    given: tuple[Word, ...]
    family: str
    rearranged: bool = False


@lru_cache(maxsize=1 << 16)
def readings(name: Name) -> tuple[Reading, ...]:
    given, family = name.given, "".join(name.family)
    found = [Reading(given, family)]
    if name.particles:
        found.append(Reading(given, name.particles + family))
    if name.spelt_out and given:
        found.append(Reading(((name.spelt_out,), *given[1:]), family))
    if len(name.family) > 1:
        found += [Reading(given, part, True) for part in (name.family[0], name.family[-1])]
    if len(given) > 1 and len(inner := "".join(given[-1])) > 2:
        found += [Reading(given[:-1], inner + name.particles + family), Reading(given[:-1], inner, True)]
    if len(given) > 1 and (len(name.first) == 1 or name.first in _OFTEN_DROPPED) and len(given[1][0]) > 1:
        found.append(Reading(given[1:], family, True))
    if len(given) == 1 and len(name.first) > 1 and not name.characters:
        found.append(Reading((name.family,), name.first, True))
    return tuple(reading._replace(family=without_umlauts(reading.family)) for reading in found)


def match(a: Name, b: Name) -> Match | None:
    """None if one person could not print both."""
    if (a.suffix and b.suffix and a.suffix != b.suffix) or (
        a.characters and b.characters and a.characters != b.characters
    ):
        return None
    best = None
    for one in readings(a):
        for other in readings(b):
            if one.family == other.family and not (one.rearranged and other.rearranged):
                found = _match_given(one.given, other.given)
                if found is not None and not (one.rearranged or other.rearranged):
                    return found
                if found is not None and best is None:
                    best = found | Match.REARRANGED
    return best


def keys(name: Name) -> set[str]:
    """What a name is filed under."""
    found: set[str] = set()
    for reading in readings(name):
        found.update(f"{reading.family} {start}" for start in _starts(reading))
        if reading.given and len(reading.given[0][0]) > 1 and not reading.rearranged:
            found.add(f"{reading.family} {reading.given[0][0][0]}*")
    return found


def probes(name: Name) -> set[str]:
    """Where the names that may match it are filed."""
    found: set[str] = set()
    for reading in readings(name):
        found.update(f"{reading.family} {start}" for start in _starts(reading))
        if reading.given and len(first := reading.given[0][0]) == 1:
            found.add(f"{reading.family} {first}*")
        elif reading.given and not reading.rearranged:
            found.add(f"{reading.family} {first[0]}")
            found.update(f"{reading.family} {other[:3]}" for other in _other_forms("".join(reading.given[0])))
    return found


def find_kin(names: Collection[Name]) -> Kin:
    """For each name that has any, the other names that match it."""
    filed = defaultdict(list)
    for name in names:
        for key in keys(name):
            filed[key].append(name)
    kin: Kin = defaultdict(set)
    for name in names:
        for other in {other for probe in probes(name) for other in filed.get(probe, ())} - {name}:
            if other not in kin.get(name, ()) and match(name, other) is not None:
                kin[name].add(other)
                kin[other].add(name)
    return kin


def _starts(reading: Reading) -> set[str]:
    if not reading.given:
        return {""}
    first = reading.given[0][0]
    return {first} if len(first) == 1 else {"".join(reading.given[0])[:3], "".join(sum(reading.given, ()))[:3]}


def _match_given(a: tuple[Word, ...], b: tuple[Word, ...]) -> Match | None:
    if not a or not b:
        return Match.FIRST_NAME if a == b else None
    parts_a, parts_b = sum(a, ()), sum(b, ())
    if len(parts_a[0]) == 1 or len(parts_b[0]) == 1:
        found = Match(0)
        if parts_a[0][0] != parts_b[0][0]:
            initial, full = sorted((parts_a[0], parts_b[0]), key=len)
            if not any(other[0] == initial for other in _other_forms(full)):
                return None
            found = Match.VARIANT
        middles_a, middles_b = parts_a[1:], parts_b[1:]
    else:
        first_a, first_b = "".join(a[0]), "".join(b[0])
        found, middles_a, middles_b = Match.FIRST_NAME, sum(a[1:], ()), sum(b[1:], ())
        if first_a != first_b:
            if "".join(parts_a) == "".join(parts_b):
                return found
            if not _are_variants(first_a, first_b):
                return None
            found |= Match.VARIANT
    fewer, more = sorted((middles_a, middles_b), key=len)
    rest = iter(more)
    if not all(any(_abbreviates(one, other) or _abbreviates(other, one) for other in rest) for one in fewer):
        return found | Match.MIDDLE if "".join(fewer) == "".join(more) else None
    return found | Match.MIDDLE * bool(fewer) | Match.MIDDLE_MISSING * (len(more) > len(fewer))


def _abbreviates(short: str, long: str) -> bool:
    return long.startswith(short) or (short == long[0] + long[-1] and not is_pinyin(short))  # Kr. for Kumar


def _are_variants(a: str, b: str) -> bool:
    short, long = sorted((a, b), key=len)
    if b in _other_forms(a):
        return True
    if is_pinyin(short):  # Jian is not short for Jianfeng, nor Xiaolin a slip for Xiaoling
        return len(short) > 3 and long.startswith(short) and len(long) > len(short) + 2 and not is_pinyin(long)
    if long.startswith(short):
        return len(long) > len(short) + 2  # Alex, but not Daniel for Daniela
    return len(short) > 5 and a[-1] == b[-1] and a[0] == b[0] and OSA.distance(a, b, score_cutoff=1) == 1


@cache
def _nicknames() -> NickNamer:
    return NickNamer()


@lru_cache(maxsize=1 << 16)
def _other_forms(first: str) -> frozenset[str]:
    return frozenset(_nicknames().nicknames_of(first) | _nicknames().canonicals_of(first))
