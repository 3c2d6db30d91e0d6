"""Finds the things filed under any spelling of a name."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Generic, TypeVar

from peerlode_disambiguator.identity import matching
from peerlode_disambiguator.identity.matching import Match
from peerlode_disambiguator.identity.names import Name

T = TypeVar("T", bound=Hashable)


class Namesakes(Generic[T]):
    def __init__(self) -> None:
        self._things, self._filed = defaultdict[Name, set[T]](set), defaultdict[str, list[Name]](list)

    def add(self, name: Name, thing: T) -> None:
        if name not in self._things:
            for key in matching.keys(name):
                self._filed[key].append(name)
        self._things[name].add(thing)

    def find(self, name: Name) -> tuple[set[T], set[T]]:
        """Those with this very name, and all who could print it: with initials, a nickname or in another order."""
        exact, possible = set[T](), set[T]()
        for other in {other for probe in matching.probes(name) for other in self._filed.get(probe, ())}:
            if (found := matching.match(name, other)) is not None:
                possible |= self._things[other]
                if other == name or (Match.FIRST_NAME in found and not found & (Match.VARIANT | Match.REARRANGED)):
                    exact |= self._things[other]
        return exact, possible
