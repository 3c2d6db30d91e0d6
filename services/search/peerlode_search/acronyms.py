"""Acronyms, learned from the papers that define them: "neural machine translation (NMT)"."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from peerlode_core.text import STOP_WORDS, fold, terms, words

Definition = tuple[str, str, int]  # an acronym, a long form, and the number of papers that join the two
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


class _Page:
    """The acronyms that begin with one letter, as their long forms do."""

    def __init__(self, definitions: Iterable[Definition]) -> None:
        self.senses = defaultdict[str, Counter[tuple[str, ...]]](Counter)
        self.spellings: dict[tuple[str, ...], str] = {}
        self.shorts = defaultdict[tuple[str, ...], set[str]](set)
        for short, long, papers in sorted(definitions, key=lambda definition: -definition[2]):
            sense = tuple(terms(long))
            self.senses[short][sense] += papers
            self.spellings.setdefault(sense, long)
            self.shorts[sense].add(short)


class Glossary:
    def __init__(self, starting_with: Callable[[str], Iterable[Definition]]) -> None:
        """A letter's definitions are read when a query first needs them."""
        self._page = cache(lambda letter: _Page(starting_with(letter) if letter.isascii() else ()))

    def senses(self, short: str) -> list[tuple[str, int]]:
        """Long forms with their numbers of papers, the commonest first."""
        if len(short) > LONGEST:
            return []
        page = self._page(short[:1])
        return [(page.spellings[sense], n) for sense, n in page.senses.get(short, Counter()).most_common()]

    def short_forms(self, wanted: Sequence[str]) -> Iterator[str]:
        """The acronyms that mostly stand for some run of these terms."""
        for start in range(len(wanted)):
            for end in range(start + 2, min(start + LONGEST, len(wanted)) + 1):
                sense, page = tuple(wanted[start:end]), self._page(wanted[start][0])
                for short in sorted(page.shorts.get(sense, ())):
                    if 2 * page.senses[short][sense] > page.senses[short].total():
                        yield short
