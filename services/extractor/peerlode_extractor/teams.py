"""A paper's authors, and which of them owns a detail that a source prints apart."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

from anyascii import anyascii

from peerlode_extractor.entries import BadRecordError

MOST_AUTHORS = 20_000
Author = dict[str, Any]

INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.[ -]{0,2})+[A-Z]?|[A-Z](?:[ -]?[A-Z]){0,2}")
_MOST_COMPARISONS = 200_000


def named(names: Iterable[str]) -> list[Author]:
    authors = [{"name": name} for name in islice(filter(None, map(str.strip, names)), MOST_AUTHORS + 1)]
    if len(authors) > MOST_AUTHORS:
        raise BadRecordError(f'"authors" has more than {MOST_AUTHORS:,} items')
    return authors


def in_order(given: Any, family: Any, suffix: Any = None) -> str:
    return " ".join(filter(None, (given, family, suffix)))


class Team:
    """Finds the author whom another spelling of a name means. A doubtful one means nobody."""

    def __init__(self, authors: list[Author]) -> None:
        self._authors = authors

    @cached_property
    def _by_word(self) -> dict[str, list[Author]]:
        found: dict[str, list[Author]] = {}
        for author in self._authors:
            for word in {author["name"], *_parts(author["name"])[0]}:
                found.setdefault(word, []).append(author)
        return found

    def find(self, name: str) -> Author | None:
        if not (candidates := self._by_word.get(name := name.strip())):
            family, given = _parts(name)
            near = {id(author): author for word in family for author in self._by_word.get(word, ())[:100]}
            candidates = [a for a in near.values() if _parts(a["name"])[1][:1] == given[:1]]
            if len(candidates) > 1:
                candidates = [a for a in candidates if _parts(a["name"])[1].startswith(given)]
        return candidates[0] if len(candidates) == 1 else None

    def add_affiliation(self, name: str, place: str) -> bool:
        if author := self.find(name):
            author.setdefault("affiliation", []).append(place)
        return author is not None


def hand_out(addresses: Mapping[str, Sequence[int]], authors: Sequence[Author]) -> None:
    """Gives each e-mail address to the author whom it names, or else to the only one beside whom it was printed.

    PubMed prints the corresponding author's address beside the first author, or beside every author.
    """
    everyone = range(len(authors) if len(authors) * len(addresses) <= _MOST_COMPARISONS else 0)
    unnamed = []
    for address, beside in addresses.items():
        user = re.sub("[^a-z]", "", address.partition("@")[0].lower())
        for candidates in beside, everyone:
            scores = {place: _likeness(user, authors[place].get("name", "")) for place in candidates}
            top = max(scores.values(), default=0)
            if len(best := [place for place, score in scores.items() if score == top > 0]) == 1:
                authors[best[0]].setdefault("email", address)
                break
        else:
            unnamed.append((address, beside))
    for address, beside in unnamed:
        if len(beside) == 1:
            authors[beside[0]].setdefault("email", address)


def _likeness(user: str, name: str) -> int:
    """How many letters of an address's first part the name explains. A short word must stand at one end."""
    words = _words(" ".join(name.split(",")[::-1]))
    ends = user[:2], user[-2:]
    whole = sum(len(word) for word in words if (word in user if len(word) > 2 else len(word) == 2 and word in ends))
    initials = "".join(word[0] for word in words)
    if len(words) > 1 and user in (initials, initials[0] + initials[-1]):
        return len(user)
    if len(words) > 1 and not whole and len(words[-1]) > 5 and words[-1][:5] in user:
        return 5  # a family name, cut short
    return whole + user.startswith(initials[0]) if whole > 2 or (whole and len(user) <= 5) else 0


@lru_cache(maxsize=1 << 14)
def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall("[a-z]+", anyascii(text).lower().replace("'", "")))


@lru_cache(maxsize=1 << 14)
def _parts(name: str) -> tuple[tuple[str, ...], str]:
    """The words of the family name, and the given names in one piece."""
    family, comma, given = name.partition(",")
    if not comma:
        given, _, family = name.rpartition(" ")
        if INITIALS.fullmatch(family):
            given, family = family, given
    return _words(family), "".join(_words(given))
