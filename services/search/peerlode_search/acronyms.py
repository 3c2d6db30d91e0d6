"""Acronyms, learned from the papers that define them: "neural machine translation (NMT)"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from peerlode_core.text import STOP_WORDS, fold, terms, words

LONGEST = 6  # letters
_BRACKETED = re.compile(rf"\(([A-Z][A-Za-z]{{0,{LONGEST - 2}}}[A-Z])s?\)")
_CLAUSE = re.compile(r"[\w\s/’'-]*")


def defined_in(text: str) -> dict[str, str]:
    """Both forms are in lower case."""
    found = {}
    for bracket in _BRACKETED.finditer(text):
        backwards = text[max(bracket.start() - 200, 0) : bracket.start()][::-1]
        clause = _CLAUSE.match(backwards)
        short, before = bracket[1].lower(), words(fold(clause[0][::-1])) if clause else []
        for length in range(2, min(len(before), len(short) + 3) + 1):
            if (
                before[-length][0] == short[0]
                and before[-length] not in STOP_WORDS
                and _spells(short, before[-length:])
            ):
                found[short] = " ".join(before[-length:])
                break
    return found


def _spells(short: str, long: Sequence[str]) -> bool:
    """Each word gives its initial and perhaps later letters, in order. A stop word may give none."""
    if not long or not short:
        return not long and not short
    word, letters = long[0], iter(long[0][1:])
    if word in STOP_WORDS and _spells(short, long[1:]):
        return True
    taken = 1
    while word[0] == short[0]:
        if _spells(short[taken:], long[1:]):
            return True
        if taken == len(short) or short[taken] not in letters:
            break
        taken += 1
    return False


class Glossary:
    def __init__(self, definitions: Iterable[tuple[str, str, int]]) -> None:
        """Each definition is an acronym, a long form, and the number of papers that join the two."""
        self._senses = defaultdict[str, Counter[tuple[str, ...]]](Counter)
        self._spellings: dict[tuple[str, ...], str] = {}
        self._shorts = defaultdict[tuple[str, ...], set[str]](set)
        for short, long, papers in sorted(definitions, key=lambda definition: -definition[2]):
            sense = tuple(terms(long))
            self._senses[short][sense] += papers
            self._spellings.setdefault(sense, long)
            self._shorts[sense].add(short)

    def senses(self, short: str) -> list[tuple[str, int]]:
        """Long forms with their numbers of papers, the commonest first."""
        return [(self._spellings[sense], n) for sense, n in self._senses.get(short, Counter()).most_common()]

    def short_forms(self, wanted: Sequence[str]) -> Iterator[str]:
        """The acronyms that mostly stand for some run of these terms."""
        for start in range(len(wanted)):
            for end in range(start + 2, min(start + LONGEST, len(wanted)) + 1):
                sense = tuple(wanted[start:end])
                for short in sorted(self._shorts.get(sense, ())):
                    if 2 * self._senses[short][sense] > self._senses[short].total():
                        yield short
