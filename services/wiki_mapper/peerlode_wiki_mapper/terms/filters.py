"""EFS's three linguistic filters, which find candidate terms in a sentence's tags."""

import re
from functools import lru_cache
from typing import NamedTuple

FILTERS = re.compile("N+N"), re.compile("[AN]+N"), re.compile("[AN]+N|[AN]*NP[AN]*N")
LONGEST_TERM = 6
_PHRASE = re.compile("[AN][ANP]*N")


class Candidate(NamedTuple):
    start: int
    end: int
    # The filters under which it competes to represent its sentence. None if more nouns follow it: in the paper's
    # Table I, "fuzzy logic" counts towards frequencies, but does not stand for "fuzzy logic control".
    filters: tuple[int, ...]


def candidates(tags: str) -> list[Candidate]:
    """By start, then by length."""
    return [found for phrase in _PHRASE.finditer(tags) for found in _within(phrase[0], phrase.start())]


@lru_cache(maxsize=1 << 14)
def _within(tags: str, offset: int) -> list[Candidate]:
    return [
        Candidate(offset + start, offset + end, () if tags.startswith("N", end) else passed)
        for start in range(len(tags))
        for end in range(start + 2, min(start + LONGEST_TERM, len(tags)) + 1)
        if (passed := tuple(place for place, pattern in enumerate(FILTERS) if pattern.fullmatch(tags, start, end)))
    ]
