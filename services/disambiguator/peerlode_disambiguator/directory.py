"""Finds people by the beginnings of the words in their public names, those with most papers first.

A word is filed under its person's tier, the logarithm of their paper count. A search reads the tiers from the top and
stops when it has enough, so one letter costs no more than a whole name, and nothing is loaded beforehand.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import sqlalchemy as sa
from anyascii import anyascii

from peerlode_core.database import batches, insert_all
from peerlode_core.stubs.events.v1.profile_pb2 import Profile
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.identity.names import parsed
from peerlode_disambiguator.roster import confinement

TIERS = 10
MOST_WORDS = 8  # of a query
LONGEST_WORD = 40
SMALL_ROSTER = 1000  # members of a larger one are soon met among everyone
_SYLLABLE = re.compile("[\u3400-\u9fff\uac00-\ud7a3]")  # the first is the family name, and the rest the given name
_APOSTROPHES = str.maketrans("", "", "'`")
_WORD, _COMPOUND = re.compile("[a-z0-9]+"), re.compile("[a-z0-9]+(?:-[a-z0-9]+)+")


def update(connection: sa.Connection, before: Mapping[int, Profile], after: Mapping[int, Profile]) -> None:
    columns = t.name_words.primary_key.columns
    filed = sa.delete(t.name_words).where(*(column == sa.bindparam(column.name) for column in columns))
    for batch in batches(_rows(before), 10_000):
        connection.execute(filed, batch)
    insert_all(connection, t.name_words, _rows(after))


def starting_with(connection: sa.Connection, text: str) -> Iterator[int]:
    """Each word of the text begins another word of the person's names."""
    starts = sorted(_WORD.findall(_spelt(_SYLLABLE.sub(r" \g<0>", text, count=2))), key=len, reverse=True)
    if 0 < len(starts) <= MOST_WORDS and len(starts[0]) <= LONGEST_WORD:
        yield from _search(connection, starts, starts[0].ljust(LONGEST_WORD, "z"))


def with_word(connection: sa.Connection, word: str, start: str) -> Iterator[int]:
    """Their names have this whole word and, unless `start` is empty, another that begins so."""
    return _search(connection, [word, start] if start else [word], word)


def _search(connection: sa.Connection, starts: list[str], last: str) -> Iterator[int]:
    others = {f"other{n}": f"% {start}%" for n, start in enumerate(starts[1:])}
    seen, audience = set(), confinement.of(connection)
    query = _query(len(others))
    if audience.is_confined and len(audience.in_order) <= SMALL_ROSTER:
        query = query.where(audience.holds(t.name_words.c.person_id))
    with connection.execute(query, {"first": starts[0], "last": last, **others}) as rows:
        for person, words in rows:
            if audience.shows(person) and person not in seen and _covers(words.split(), starts):
                seen.add(person)
                yield person


@cache
def _query(others: int) -> Any:
    c = t.name_words.c
    return (
        sa.select(c.person_id, c.words)
        .where(c.tier.in_([sa.literal_column(str(tier)) for tier in range(TIERS)]))
        .where(c.word.between(sa.bindparam("first"), sa.bindparam("last")))
        .where(*(c.words.like(sa.bindparam(f"other{n}")) for n in range(others)))
        .order_by(c.tier, c.papers.desc(), c.person_id)
    )


def _covers(words: list[str], longest_first: list[str]) -> bool:
    for start in longest_first:
        if not (word := next((word for word in words if word.startswith(start)), None)):
            return False
        words.remove(word)
    return True


def _rows(profiles: Mapping[int, Profile]) -> Iterator[dict[str, Any]]:
    for person, profile in profiles.items():
        if parsed(profile.name).is_organisation:
            continue
        words: list[str] = []
        for printed in profile.name, *profile.other_names:
            name = parsed(printed).key if parsed(printed).characters else _spelt(printed)
            joined = [compound.replace("-", "") for compound in _COMPOUND.findall(name)] if "-" in name else []
            words += [word for word in _WORD.findall(name) + joined if word not in words]
        papers, text = len(profile.paper_ids), f" {' '.join(words)}"
        tier = max(TIERS - papers.bit_length(), 0)
        for word in dict.fromkeys(word[:LONGEST_WORD] for word in words if len(word) > 1):
            yield {"tier": tier, "word": word, "person_id": person, "papers": papers, "words": text}


def _spelt(text: str) -> str:
    return anyascii(text).lower().translate(_APOSTROPHES)
