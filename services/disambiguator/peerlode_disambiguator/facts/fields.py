"""A profile's fields, and what each may hold."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import urlsplit

from peerlode_core import contact, links
from peerlode_core.errors import InvalidError, TooLargeError
from peerlode_core.stubs.disambiguator.v1.facts_pb2 import Fact
from peerlode_core.web import LOOPBACK

LEVELS, DEGREE_PARTS = ("phd", "ms", "bs"), ("university", "major", "date")
CONTACT = "address", "phone", "fax", "email"
LINKS = "homepage", "photo"
FIELDS = ("position", "affiliation", *CONTACT, *LINKS, "interests", *(f"{n}_{p}" for n in LEVELS for p in DEGREE_PARTS))
LONGEST_VALUE = 500
MOST_INTERESTS = 50

_EMAIL = re.compile(r"[^\s@<>,;:]+@[\w-]+(?:\.[\w-]+)+")
_DISGUISED_EMAIL = re.compile(
    r"(?i)(?<!\S)(?:\S+ ?[\[({<] ?at ?[\])}>]|\S+ at (?=[\w.-]+ ?[\[({<]?dot\b)"
    r"|(?-i:[a-z\d._-]+ at (?=[a-z-]+\.[a-z])))"
    r" ?[\w.-]+(?: ?[\[({< ] ?dot ?[\])}> ] ?[\w.-]+)*"
)
_BARE_NUMBER = re.compile(r"\(?\d(?:[ ().-]{0,2}\d){8,}")


def typed(field: str, values: Sequence[str]) -> list[str]:
    """An editor's values as they are stored."""
    parts = [part for value in values for part in (value.split(";") if field == "interests" else [value])]
    tidy = list(dict.fromkeys(filter(None, map(_tidy, parts))))
    if not tidy:
        raise InvalidError(f"Give a value for {field}, or clear it.")
    if len(tidy) > _most(field):
        raise InvalidError(f"A profile has at most {_most(field)} of {field}.")
    if field in LINKS:
        return [str(links.parse(tidy[0]))]
    if max(map(len, tidy)) > LONGEST_VALUE:
        raise TooLargeError(f"A value has at most {LONGEST_VALUE} characters.")
    if field == "email" and not _EMAIL.fullmatch(tidy[0]):
        raise InvalidError(f"{tidy[0]!r} is not an e-mail address.")
    if field not in CONTACT and any(contact.separate(value)[0] != value for value in tidy):
        raise InvalidError(f"{field} is public. E-mail addresses and telephone numbers have fields of their own.")
    return tidy


def extracted(facts: Sequence[Fact]) -> Iterator[Fact]:
    """A page's facts as they are stored: what does not fit its field is dropped, and no public one has contacts."""
    private = [_tidy(fact.value) for fact in facts if fact.field in CONTACT and re.search(r"[\d@]", fact.value)]
    for field in FIELDS:
        kept: dict[str, Fact] = {}
        for fact in sorted((fact for fact in facts if fact.field == field), key=lambda fact: -fact.confidence):
            if (value := _fitted(field, _tidy(fact.value), private)) and not _is_left_over(fact):
                said = {"source": links.cleaned(fact.source), "text": _tidy(fact.text)[:LONGEST_VALUE]}
                kept.setdefault(value.casefold(), Fact(field=field, value=value, confidence=fact.confidence, **said))
        yield from list(kept.values())[: _most(field)]


def _fitted(field: str, value: str, private: Iterable[str]) -> str:
    if field in LINKS:
        is_link = value.lower().startswith(("http://", "https://")) and not any(text in value for text in private)
        return links.cleaned(value) if is_link else ""
    if len(value) > LONGEST_VALUE or (field == "email" and not _EMAIL.fullmatch(value)):
        return ""
    if field in CONTACT:
        return value
    rest = contact.separate(value)[0]
    for pattern in *(re.compile(re.escape(text)) for text in private), _DISGUISED_EMAIL, _BARE_NUMBER:
        rest = pattern.sub(" ", rest)
    return value if rest == value else _tidy(rest).strip(" ,;:-")


def _is_left_over(fact: Fact) -> bool:
    """Site generators leave the address of the author's own machine in a page's tags."""
    host, own = (urlsplit(links.cleaned(url)).hostname for url in (fact.value, fact.source))
    return fact.field in LINKS and host in (*LOOPBACK, "0.0.0.0") and host != own


def _most(field: str) -> int:
    return MOST_INTERESTS if field == "interests" else 1


def _tidy(text: str) -> str:
    """On one line, without control characters."""
    return " ".join("".join(c if unicodedata.category(c) != "Cc" else " " for c in text).split())
