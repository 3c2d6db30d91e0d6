"""Keeps hidden names out of facts."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from anyascii import anyascii

from peerlode_core.stubs.disambiguator.v1.facts_pb2 import Fact
from peerlode_disambiguator import scope, store
from peerlode_disambiguator import tables as t
from peerlode_disambiguator.facts.fields import LINKS

_OFTEN_NAMED = *LINKS, "email"  # in forms that no rule could list: initials, nicknames, a login


class Veil(NamedTuple):
    """One person's. `hidden` are the words that only their hidden names have."""

    hidden: frozenset[str]
    shown: frozenset[str]
    since: str

    @classmethod
    def of(cls, renames: Sequence[Any]) -> "Veil | None":
        """`renames` are the person's, oldest first."""
        if not (hiding := [rename for rename in renames if rename.hidden_names]):
            return None
        shown = frozenset(words_of(renames[-1].printed))
        hidden = {word for rename in hiding for name in rename.hidden_names for word in words_of(name) if word[1:]}
        return cls(frozenset(hidden - shown), shown, hiding[-1].created_at)

    def over(self, facts: Iterable[Fact]) -> list[Fact]:
        """Only an edit that was made knowing of the hidden name may give an address."""
        kept = []
        for fact in facts:
            is_informed = fact.origin == "edit" and fact.time > self.since
            if not self._is_spelt(fact.field, fact.value) and (is_informed or fact.field not in _OFTEN_NAMED):
                kept.append(fact)
                fact.source, fact.text, fact.by = "", "", self.signature(fact.by, fact.time)
        return kept

    def signature(self, by: str, time: str) -> str:
        """People edit their own profiles."""
        return by if time > self.since and not self._is_spelt("email", by) else ""

    def _is_spelt(self, field: str, value: str) -> bool:
        words = [word for word in words_of(value) if word not in self.shown]
        if field in _OFTEN_NAMED and any(part in word for part in self.hidden if part[2:] for word in words):
            return True
        return not self.hidden.isdisjoint(words)


def of(connection: sa.Connection, people: Iterable[int]) -> dict[int, Veil]:
    renames = scope.renames_of(connection, set(people))
    return {person: veil for person, own in renames.items() if (veil := Veil.of(own))}


def every_hidden_name(connection: sa.Connection) -> list[str]:
    query = sa.select(t.corrections.c.hidden_names).where(store.IN_FORCE, t.corrections.c.name_id.is_not(None))
    return [name for hidden in connection.scalars(query) for name in hidden or ()]


def strike(facts: Iterable[Fact], names: Iterable[str], own: str) -> bool:
    """Drops evidence texts that name any of these people, such as an advisor. `own` is whose facts they are."""
    owner = store.parsed(own)
    others = [name for name in map(store.parsed, names) if name.key != owner.key]
    signs = [{*name.family, *([name.first] if name.last == owner.last else ())} for name in others]
    struck = False
    for fact in facts:
        words = set(words_of(fact.text))
        if any(sign <= words for sign in signs):
            fact.text, struck = "", True
    return struck


def words_of(text: str) -> list[str]:
    return re.findall("[a-z]+", anyascii(text).lower())
