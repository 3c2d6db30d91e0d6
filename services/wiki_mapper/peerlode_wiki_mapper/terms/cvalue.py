"""C-value (Frantzi, Ananiadou and Mima) over a corpus, and EFS's choice of the terms that represent a sentence."""

import math
from array import array
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from peerlode_core.arrays import Array, places
from peerlode_wiki_mapper.terms.filters import FILTERS, LONGEST_TERM, Candidate, candidates
from peerlode_wiki_mapper.terms.spelling import number
from peerlode_wiki_mapper.terms.tagging import Sentence

_ROUNDING = 1e-6


class Term(NamedTuple):
    start: int
    end: int
    key: str
    cvalue: float


class CValues(NamedTuple):
    """The candidates that occur more than once. A candidate that occurs once needs only its own sentence."""

    numbers: Array  # sorted
    frequencies: Array
    values: Array

    @classmethod
    def of(cls, corpus: Iterable[Sentence]) -> Self:
        found, spans, lengths, offset = array("q"), array("q"), array("H"), 0
        for sentence in corpus:
            for start, end, _ in candidates(sentence.tags):
                found.append(number(key := sentence.key(start, end)))
                spans.append((offset + start) << 3 | end - start)
                lengths.append(min(key.count(" ") + 1, 100))
            offset += len(sentence.tags)
        numbers, first, terms, f = np.unique(found, return_index=True, return_inverse=True, return_counts=True)
        inner, outer = _nested(np.asarray(spans), first, terms)
        longer = np.bincount(inner, f[outer], len(f)) / np.bincount(inner, minlength=len(f)).clip(1)
        # C-value(t) = ln|t| · (f(t) − the mean f of the longer candidates that contain t)
        values = np.log(np.asarray(lengths, float)[first]) * (f - longer)
        return cls(numbers[f > 1], f[f > 1].astype(np.int32), values[f > 1].astype(np.float32))

    def frequency(self, key: str) -> int:
        found, _ = places(self.numbers, np.array([number(key)]))
        return int(self.frequencies[found].sum())

    def scored(self, sentence: Sentence) -> list[tuple[Candidate, Term]]:
        spans = list(candidates(sentence.tags))
        keys = [sentence.key(start, end) for start, end, _ in spans]
        found, present = places(self.numbers, np.array(list(map(number, keys)), np.int64))
        known = iter(self.values[found].tolist())
        return [
            (span, Term(span.start, span.end, key, next(known) if is_known else _once(span, key, spans)))
            for span, key, is_known in zip(spans, keys, present.tolist(), strict=True)
        ]

    def selected(self, sentence: Sentence) -> list[Term]:
        """The candidates that reach the sentence's mean C-value under some filter. A lone candidate does."""
        scored = self.scored(sentence)
        rivals = [[term.cvalue for span, term in scored if place in span.filters] for place in range(len(FILTERS))]
        means = [sum(values) / (len(values) or 1) - _ROUNDING for values in rivals]
        return [term for span, term in scored if any(term.cvalue >= means[place] for place in span.filters)]


def _once(span: Candidate, key: str, spans: list[Candidate]) -> float:
    is_nested = any(other.start <= span.start and span.end <= other.end and other is not span for other in spans)
    return 0 if is_nested else math.log(key.count(" ") + 1)


def _nested(spans: Array, first: Array, terms: Array) -> tuple[Array, Array]:
    """Pairs of a term and a longer one that contains it, read from the longer one's first occurrence."""
    starts, lengths, pairs = spans[first] >> 3, spans[first] & 7, []
    for length in range(2, LONGEST_TERM):
        for skipped in range(LONGEST_TERM - length + 1):
            outer = np.flatnonzero(lengths >= max(skipped, 1) + length)
            found, present = places(spans, (starts[outer] + skipped) << 3 | length)
            pairs.append(terms[found] << 32 | outer[present])
    distinct = np.unique(np.concatenate(pairs))
    return distinct >> 32, distinct & 0xFFFFFFFF
