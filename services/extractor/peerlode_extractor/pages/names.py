"""The person whose profile is wanted, and where a page names them."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from peerlode_core.errors import InvalidError
from peerlode_core.text import fold

_WORD = re.compile(r"[^\W\d_]+")
_TITLES = {"dr", "prof", "professor", "phd", "jr", "sr", "ii", "iii", "mr", "mrs"}


def letters_of(text: str) -> list[str]:
    return _WORD.findall(text.lower() if text.isascii() else fold(text))


@dataclass(frozen=True)
class Name:
    parts: tuple[str, ...] = ()  # folded, the family name last

    @classmethod
    def of(cls, printed: str) -> Self:
        family, _, given = re.sub(r"(?i)\bph\.? ?d\b", "", printed[:200]).partition(",")
        parts = tuple(part for part in letters_of(f"{given} {family}") if part not in _TITLES)
        if not parts:
            raise InvalidError("Give the name of the person whose profile this is.")
        return cls(parts)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(part for part in (*self.parts, "".join(self.parts[:-1])) if len(part) > 1)

    @property
    def given(self) -> str:
        return self.parts[0] if self.parts else ""

    @property
    def family(self) -> str:
        return self.parts[-1] if self.parts else ""

    def named_in(self, text: str) -> float:
        """1 for the family name with a given name, 0.75 with an initial or a short form, 0.5 for one of them alone."""
        words = letters_of(text)
        if self.family not in words:
            return (
                1.0 if not self.family.isascii() and "".join(self.parts) in "".join(words) else 0.5 * self._has(words)
            )
        best = 0.5
        for place in (place for place, word in enumerate(words) if word == self.family):
            near = words[max(0, place - 3) : place] + words[place + 1 : place + 3]
            if len(self.parts) == 1 or self._has(near):
                return 1.0
            if any(self.given.startswith(word[:3]) or word.startswith(self.given[:3]) for word in near):
                best = 0.75
        return best

    def resembles(self, handle: str) -> float:
        """How surely a user name, a file name or a URL was made from the name, from 0 to 1."""
        words = letters_of(handle)
        joined = "".join(words)
        if not joined or not self.parts:
            return 0.0
        if any(part in joined if len(part) > 3 else part in words for part in self.words):
            return 1.0
        initials, short = "".join(part[0] for part in self.parts), self.given[0] + self.family[0]
        if any(part[:4] in joined for part in self.words):
            return 0.7
        if any(word in (initials, short, short[::-1]) or (len(word) == 3 and word[::2] == short) for word in words):
            return 0.6
        return 0.3 * (len(joined) < 9 and joined[0] in short and all(letter in joined for letter in short))

    def _has(self, words: list[str]) -> bool:
        return any(word in self.words and word != self.family for word in words)
