"""What a query asks of a text index, whichever that is."""

import math
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from peerlode_search.query import Phrase, Query

TITLE_WEIGHT = 0.5  # beside the text, which includes the title
PHRASE_WEIGHT = 0.6
MOST_TERMS = 40  # of a long query, the most telling
MOST_TERMS_FOR_PHRASES = 12


class Clause(NamedTuple):
    field: str  # "text", or for one term also "title"
    phrase: Phrase
    weight: float


def clauses_of(query: Query, papers_with: Mapping[str, int], size: int) -> list[Clause]:
    uses = Counter(query.terms)
    telling = sorted(uses, key=lambda term: -uses[term] * math.log((size + 1) / (papers_with[term] + 0.5)))
    clauses = [
        Clause(field, [term], weight * uses[term] ** 0.5)
        for term in telling[:MOST_TERMS]
        for field, weight in (("text", 1.0), ("title", TITLE_WEIGHT))
    ]
    if len(query.terms) <= MOST_TERMS_FOR_PHRASES:
        clauses += [Clause("text", pair, PHRASE_WEIGHT) for pair in pairwise(query.terms)]
    # A phrase scores as the sum of its words, and stands for one.
    return clauses + [Clause("text", phrase, len(phrase) ** -0.5) for phrase in query.synonyms if phrase]
