"""The keys under which a page is found: its names as they are spelled, and looser ones for ranked search."""

import re
from collections.abc import Iterator
from enum import IntEnum

from peerlode_core.text import term
from peerlode_wiki_mapper.terms.spelling import HYPHENS, is_acronym, spelled

LONGEST_NAME = 7
_NAME = re.compile(rf"(\w[\w'’{HYPHENS} ]*(?:\+\+|#)?)( \([^()]*\))?")
# Nearly every word is also the name of some of these.
_NO_SUBJECT = re.compile(
    r"\b(?:film|album|EP|song|single|band|series|show|episode|novel|book|play|musical|opera|comics|character|game|"
    r"magazine|journal|newspaper|company|horse|ship|singer|rapper|musician|footballer|wrestler|surname|name)\)"
)


class Kind(IntEnum):
    TITLE = 0
    CATEGORY = 1
    REDIRECT = 2
    QUALIFIED = 3  # "Kernel (linear algebra)": one sense of several
    PROPER = 4  # "Deep Blue": a name, which other uses of those words do not mean
    ACRONYM = 5  # only for a word that is written as one
    INFLECTED = 6  # by `search_key`
    PART = 7  # the same, without the first word: "sense disambiguation"


KIND_BITS = 3


def names(title: str, kind: Kind) -> Iterator[tuple[str, Kind]]:
    """A title with other marks than hyphens, such as "*Lisp" or "Paris, Texas", is never a term."""
    if not (parts := _NAME.fullmatch(title)) or len(words := parts[1].split()) > LONGEST_NAME:
        return
    if parts[2] and _NO_SUBJECT.search(parts[2]):
        return
    key = " ".join(map(spelled, words))
    if len(words) == 1 and is_acronym(words[0]):
        yield key, Kind.ACRONYM
    elif len(words) > 1 and words[-1].istitle():
        yield key, Kind.PROPER
    elif parts[2]:
        yield key, Kind.QUALIFIED
    else:
        yield key, kind
        if kind is not Kind.REDIRECT and " " in key:
            yield search_key(key), Kind.INFLECTED
            if kind is Kind.TITLE and key.count(" ") > 1 and " of " not in key:
                yield search_key(key.partition(" ")[2]), Kind.PART


def search_key(key: str) -> str:
    """A compound with its head stemmed: "modelling of topics" finds "Topic model". Stemming more words misleads."""
    head, _, rest = key.partition(" of ")
    modifiers, _, last = (f"{rest} {head}" if rest else key).rpartition(" ")
    return f"~{modifiers} {term(last) or last}"
