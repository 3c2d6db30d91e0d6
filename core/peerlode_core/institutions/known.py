"""Institutions whose other names no rule can derive, from known.txt."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

from peerlode_core.institutions import naming
from peerlode_core.institutions.naming import Institution, Words
from peerlode_core.institutions.words import words_of


class Known(NamedTuple):
    by_key: dict[str, Institution]  # mail domains too
    by_start: dict[Words, Institution]

    def starting(self, words: Words) -> Institution | None:
        return next((self.by_start[words[:n]] for n in (3, 2, 1) if words[:n] in self.by_start), None)


@cache
def known() -> Known:
    found = Known({}, {})
    for line in files(__package__).joinpath("known.txt").read_text("utf-8").splitlines():
        if line.startswith("#"):
            continue
        names = line.split(" | ")
        institution = _plain(names[0].lstrip("*"))
        for name in names:
            found.by_key[name if name.islower() else _plain(name.lstrip("*")).key] = institution
            if name.startswith("*"):
                found.by_start[words_of(name)] = institution
    return found


def _plain(name: str) -> Institution:
    words = words_of(name)
    return naming.on_campus(name, words, "") or Institution(
        name, naming.key_of(words), frozenset(naming.short_forms(words))
    )
