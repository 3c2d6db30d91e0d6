"""A paper's authors: lists of names as people type them, and details that a source prints apart from their owners."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

from anyascii import anyascii

from peerlode_extractor.entries import BadRecordError

MOST_AUTHORS = 20_000
Author = dict[str, Any]

_ASIDE = r"\((?:[^()]|\([^()]*\))*+\)"
_STRONG = re.compile(rf"{_ASIDE}|&#?\w+;|([;\n|；、])")
_AND = re.compile(rf"{_ASIDE}|(\s(?:and|AND|&)\s)")
_COMMA = re.compile(rf"{_ASIDE}|([,，])")
_DETAIL = re.compile(rf"{_ASIDE}|<[^<>@]*@[^<>]*>")
_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.[ -]{0,2})+[A-Z]?|[A-Z](?:[ -]?[A-Z]){0,2}")
_SUFFIX = re.compile(r"(?:Jr|Sr|II|III|IV)\.?")
_OTHERS = re.compile(r"(?i)^(?:and|&) |(?:^|[ ,])(?:et\.? al\.?|others|\.\.\.|…)$")
_ONE_WORD = re.compile(r"(?:(?:[a-z]{1,3}|Van|Von|De|Del|Di|Da) )*[^\s\u3040-\ud7a3]+")
_LONGEST_LIST = 1_000_000
_MOST_COMPARISONS = 200_000


def split(text: str) -> list[Author]:
    """From "Ana Voss (Reef Lab); Wei Lin", "Ana Voss, Wei Lin and Bo Ek", "Voss, A., Lin, W." and the like."""
    if len(text) > _LONGEST_LIST:
        raise BadRecordError(f"the list of authors is longer than {_LONGEST_LIST:,} characters")
    names = _cut(_STRONG, text)
    if len(names) == 1:
        groups = [_cut(_COMMA, group) for group in _cut(_AND, names[0])]
        inverted = len(groups) > 1 and all(len(parts) == 2 and not _SUFFIX.fullmatch(parts[1]) for parts in groups)
        names = [name for parts in groups for name in ([", ".join(parts)] if inverted else _paired(parts))]
    elif names and all(" " in name for name in _cut(_AND, names[-1])):  # else "and" is part of a group's name
        names[-1:] = _cut(_AND, names[-1])
    return [author for name in names if (author := _with_details(name))["name"]]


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
    words = _words(" ".join(name.split(",")[::-1]))
    whole = sum(
        len(word)
        for word in words
        if word in user and (len(word) > 2 or user.startswith(word) or user.endswith(word)) and len(word) > 1
    )
    initials = "".join(word[0] for word in words)
    if len(words) > 1 and user in (initials, initials[0] + initials[-1]):
        return len(user)
    if len(words) > 1 and not whole and len(words[-1]) > 5 and words[-1][:5] in user:
        return 5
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
        if _INITIALS.fullmatch(family):
            given, family = family, given
    return _words(family), "".join(_words(given))


def _cut(separators: re.Pattern[str], text: str) -> list[str]:
    """Not inside brackets."""
    pieces, start = [], 0
    for found in separators.finditer(text):
        if found[1]:
            pieces.append(text[start : found.start()])
            start = found.end()
    return [piece for piece in map(str.strip, [*pieces, text[start:]]) if piece]


def _paired(parts: list[str]) -> list[str]:
    """Commas part people, and also a family name from its given names."""
    names: list[str] = []
    complete = True
    for part in parts:
        bare = _DETAIL.sub("", part).strip(" *")
        if names and _SUFFIX.fullmatch(bare):
            names[-1] += f", {part}"
        elif _OTHERS.fullmatch(bare):
            continue
        elif not complete and (
            _INITIALS.fullmatch(bare) or _ONE_WORD.fullmatch(bare) or _ONE_WORD.fullmatch(names[-1])
        ):
            names[-1] += f", {part}"
            complete = True
        else:
            names.append(part)
            complete = bare != part
    return names


def _with_details(text: str) -> Author:
    """Review tools print "Name (Affiliation)", "Name <e-mail>", and a star at the contact author."""
    author: Author = {}
    for detail in _DETAIL.finditer(text):
        if detail[0].startswith("<"):
            author["email"] = detail[0][1:-1]
        elif not _DETAIL.sub("", text[detail.end() : detail.end() + 300]).strip(" *."):
            author["affiliation"] = detail[0][1:-1]
    if "affiliation" in author:
        text = text.replace(f"({author['affiliation']})", "")
    return {"name": _OTHERS.sub("", re.sub("<[^<>@]*@[^<>]*>", "", text).strip(" *")).strip(" ,"), **author}
