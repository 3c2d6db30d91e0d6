"""Finds the things at an institution without comparing all pairs."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Generic, TypeVar

from peerlode_core.institutions.reading import named_in

T = TypeVar("T", bound=Hashable)


class Directory(Generic[T]):
    """Two institutions are one if the key of either is the other's key, or among its short forms."""

    def __init__(self) -> None:
        self._by_key, self._by_short_form = defaultdict[str, set[T]](set), defaultdict[str, set[T]](set)

    def add(self, affiliation: str, thing: T) -> None:
        for institution in named_in(affiliation):
            for key in filter(None, (institution.key, institution.label)):
                self._by_key[key].add(thing)
            for form in institution.short_forms:
                self._by_short_form[form].add(thing)

    def find(self, affiliation: str) -> set[T]:
        found: set[T] = set()
        for institution in named_in(affiliation):
            for key in institution.key, institution.label:
                found.update(self._by_short_form.get(key, ()))
            for form in institution.key, *institution.short_forms:
                found.update(self._by_key.get(form, ()))
        return found


def same(one: str, other: str) -> bool:
    """Whether the two texts have an institution in common."""
    directory = Directory[str]()
    directory.add(one, one)
    return bool(directory.find(other))
