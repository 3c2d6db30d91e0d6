"""Spellings of one venue: its editions, its abbreviated title and its acronym."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from peerlode_core.text import plain

CROWD = 200  # titles with the same initials, beyond which none is taken for another's abbreviation

_SMALL_WORDS = frozenset(("the", "of", "on", "in", "for", "and", "de", "der", "des", "du", "et", "fur", "und", "la"))
_MEETINGS = frozenset(("conference", "conf", "congress", "meeting", "symposium", "symp", "workshop", "workshops"))
_PUBLISHERS = frozenset(("acm", "ieee", "cvf", "siam", "ifip", "usenix"))
_CONTRACTIONS = {"intl": "international", "natl": "national", "jpn": "japanese", "mgmt": "management"}
_YEAR = r"(?:(?:19|20)[0-9]{2}|['’] ?[0-9]{2})(?![0-9])"
_ACRONYM = r"[A-Z][A-Za-z]{0,6}[A-Z][A-Za-z]{0,6}"
_STATED = re.compile(
    rf"^({_ACRONYM}) ?{_YEAR} ?[:-] (?=.* .* )"  # KDD '19: Proceedings of ...
    rf"|\(({_ACRONYM})[ -]?(?:{_YEAR})?\)"  # ... (KDD 2019)
    rf"|(?:,| -) ({_ACRONYM}) ?{_YEAR}.*"  # ..., KDD 2019, Anchorage, August 4-8
    rf"| : ({_ACRONYM})$"
)
_ASIDES = re.compile(r"(?i)\([^()]*\)| : .*|[,:;-]? \bvol(?:ume|\.)? ?[0-9].*")
_EDITION = re.compile(rf"(?:-|(?<![0-9])){_YEAR}")
_ORDINAL = (
    r"[0-9]+ ?(?:st|nd|rd|th)|(?:(?:twen|thir|for|fif|six)ty[ -])?"
    r"(?:first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w{3,5}teen|\w{3,5}tie)th)"
)
_OCCASION = re.compile(rf"(?i)\b(?:(?:in:? )?proc(?:eedings|\.|\b)(?: of)?(?: the)?|{_ORDINAL}|annual)(?!\w)")


class Spelling(NamedTuple):
    title: str  # as printed, less what belongs to one edition
    key: str  # what spellings that differ only in case, punctuation and small words share
    acronym: str  # if the spelling states one


@lru_cache(maxsize=1 << 16)
def read(printed: str) -> Spelling:
    stated = _STATED.search(printed)
    title, dated = _EDITION.subn(" ", _ASIDES.sub(" ", _STATED.sub(" ", printed)))
    rest = _OCCASION.sub(" ", title)
    # "First Monday" and "Proceedings of the IEEE" are journals.
    is_acronym = re.fullmatch(_ACRONYM, rest.strip()) and plain(rest) not in _PUBLISHERS
    if dated or is_acronym or _MEETINGS.intersection(plain(title).split()):
        title = rest
    title = " ".join(title.split()).strip(" ,:;-")
    words = [word for word in plain(title).split() if word not in _SMALL_WORDS]
    if not words:
        return Spelling(printed, plain(printed), "")
    if words[1:] == ["conference"] and title.split()[0].isupper():
        words.pop()
    key = " ".join(_CONTRACTIONS.get(word, word) for word in words)
    return Spelling(title, key, next(filter(None, stated.groups())).lower() if stated else "")


def unify(spellings: Collection[Spelling]) -> list[set[str]]:
    """The keys of each venue. A short form that could stand for two venues joins neither."""
    from scipy.cluster.hierarchy import DisjointSet  # slow to load, and a serving process never needs it

    keys = {spelling.key for spelling in spellings}
    venues, expansions = DisjointSet(keys), dict(_expansions(keys))
    for short, full in expansions.items():
        venues.merge(short, full)
    stated, initials = defaultdict(set), defaultdict(set)
    for title, key, acronym in spellings:
        full = expansions.get(key, key)
        if acronym and acronym not in _PUBLISHERS and " " in full:
            stated[acronym].add(full)
        for letters in _initials(full.split()) & keys:
            if len(letters) <= sum(map(str.isupper, title)):
                initials[letters].add(full)
    for acronym, titles in (initials | stated).items():
        if len({_subject(full.split()) for full in titles}) == 1:
            first, *others = titles | ({acronym} & keys)
            for other in others:
                venues.merge(first, other)
    return list(venues.subsets())


def abbreviates(short: str, full: str) -> bool:
    """For two keys: word for word, as ISO 4 does. A last single letter is a series, as in Physical Review A."""
    ours, theirs = short.split(), full.split()
    return (
        len(ours) == len(theirs) > 1
        and len(full) - len(short) > 1
        and all(b.startswith(a) and (a == b or a.isalpha()) for a, b in zip(ours, theirs, strict=True))
        and (len(ours[-1]) > 1 or ours[-1] == theirs[-1])
    )


def _expansions(keys: Collection[str]) -> Iterator[tuple[str, str]]:
    alike = defaultdict(list)
    for key in keys:
        if len(words := key.split()) > 1:
            alike[*(word[0] for word in words), words[-1][:2]].append(key)
    for block in (block for block in alike.values() if 1 < len(block) <= CROWD):
        longer = {short: [full for full in block if abbreviates(short, full)] for short in block}
        for short, fulls in longer.items():
            if len(fullest := [full for full in fulls if not longer[full]]) == 1:
                yield short, fullest[0]


def _initials(words: list[str]) -> set[str]:
    """ICML, TVCG and, without the word for a meeting, EMNLP. Three letters fit too many journals and workshops."""
    own = [word for word in words if word not in _PUBLISHERS]
    least = 3 if {"conference", "meeting"}.intersection(own) else 4
    forms = own, [word for word in own if word not in _MEETINGS or "international" in own]
    return {"".join(word[0] for word in form) for form in forms if len(form) >= least}


def _subject(words: list[str]) -> tuple[str, ...]:
    return tuple(word for word in words if word not in _MEETINGS | _PUBLISHERS | {"international"})
