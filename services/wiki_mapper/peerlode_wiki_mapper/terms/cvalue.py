"""C-value (Frantzi, Ananiadou and Mima) over a corpus, and EFS's choice of the terms that represent a sentence."""

import math
from array import array
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from peerlode_core.arrays import Array, places
from peerlode_wiki_mapper.terms.filters import FILTERS, LONGEST_TERM, Candidate, candidates
from peerlode_wiki_mapper.terms.spelling import number
from peerlode_wiki_mapper.terms.tagging import Sentence

_ROUNDING = 1e-6


class Term(NamedTuple):
    span: Candidate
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

    def scored(self, sentence: Sentence) -> list[Term]:
        spans = candidates(sentence.tags)
        return self._score(sentence, spans, spans)

    def selected(self, sentence: Sentence) -> list[str]:
        """The candidates that reach the sentence's mean C-value under some filter. A lone candidate does."""
        spans = candidates(sentence.tags)
        if len(rivals := [span for span in spans if span.filters]) < 2:
            return [sentence.key(span.start, span.end) for span in rivals]
        terms, chosen = self._score(sentence, rivals, spans), list[str]()
        for place in range(len(FILTERS)):
            if passed := [term for term in terms if place in term.span.filters]:
                mean = sum([term.cvalue for term in passed]) / len(passed) - _ROUNDING
                chosen += [term.key for term in passed if term.cvalue >= mean]
        return list(dict.fromkeys(chosen))

    def _score(self, sentence: Sentence, wanted: list[Candidate], spans: list[Candidate]) -> list[Term]:
        numbers, values, terms = self.numbers.data, self.values.data, []
        for span in wanted:
            hashed = number(key := " ".join(sentence.keys[span.start : span.end]))
            place = bisect_left(numbers, hashed)
            is_known = place < len(numbers) and numbers[place] == hashed
            terms.append(Term(span, key, values[place] if is_known else _once(span, key, spans)))
        return terms


def _once(span: Candidate, key: str, spans: list[Candidate]) -> float:
    for start, end, _ in spans:
        if start <= span.start and span.end <= end and end - start > span.end - span.start:
            return 0  # f equals that of the longer one
    return math.log(key.count(" ") + 1)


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
