"""A linear-chain conditional random field. sklearn-crfsuite fits it; here its weights are applied, a page at a time."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise, repeat

import numpy as np

from peerlode_core.arrays import Array
from peerlode_extractor.pages.features import Columns, passages_of
from peerlode_extractor.pages.reading import Reading
from peerlode_extractor.pages.tokens import ALLOWED, TAGS, Type

_TYPES = {kind: row for row, kind in enumerate(Type)}
_FORBIDDEN = np.array([[0.0 if tag in ALLOWED[kind] else -np.inf for tag in TAGS] for kind in Type])


@dataclass(frozen=True)
class Crf:
    features: Array  # "template=value"
    states: Array  # feature by tag
    transitions: Array  # tag by next tag

    def marginals(self, reading: Reading, columns: Columns) -> Array:
        """P(tag | page) for each token, among the tags that its type allows."""
        if not reading.tokens:
            return np.zeros((0, len(TAGS)))
        scores = self.scores(reading, columns)
        lengths = np.array([end - start for start, end in passages_of(reading)])
        return forward_backward(np.exp(scores - scores.max(axis=1, keepdims=True)), np.exp(self.transitions), lengths)

    def scores(self, reading: Reading, columns: Columns) -> Array:
        rows, weights = self._index
        known = [map(rows[name].get, column, repeat(-1)) for name, column in columns.items() if name in rows]
        active = np.fromiter(chain.from_iterable(known), np.intp).reshape(len(known), len(reading.tokens))
        forbidden = _FORBIDDEN[[_TYPES[token.type] for token in reading.tokens]]
        return np.asarray(weights.take(active, axis=0).sum(axis=0) + forbidden)

    @cached_property
    def _index(self) -> tuple[dict[str, dict[str, int]], Array]:
        rows: dict[str, dict[str, int]] = defaultdict(dict)
        for row, feature in enumerate(self.features.tolist()):
            template, _, value = feature.partition("=")
            rows[template][value] = row
        return dict(rows), np.vstack([self.states, np.zeros(len(TAGS), np.float32)])


def forward_backward(potentials: Array, transitions: Array, lengths: Array) -> Array:
    """The marginals of consecutive sequences, which all take each step together."""
    longest_first = np.argsort(-lengths)
    starts = (np.cumsum(lengths) - lengths)[longest_first]
    is_inside = np.arange(lengths.max())[:, None] < lengths[longest_first]
    order = (np.arange(lengths.max())[:, None] + starts)[is_inside]  # the tokens, step by step
    counts = is_inside.sum(axis=1)
    firsts = (np.cumsum(counts) - counts).tolist()
    steps = [
        (slice(a, a + count), slice(b, b + count))
        for (a, b), count in zip(pairwise(firsts), counts[1:].tolist(), strict=True)
    ]
    packed = potentials[order]
    forward, backward = packed.copy(), np.ones_like(packed)
    for step, (before, at) in enumerate(steps):
        forward[at] *= _scaled(forward[before], step) @ transitions
    for step, (before, at) in enumerate(reversed(steps)):
        backward[before] = _scaled(backward[at] * packed[at], step) @ transitions.T
    both = np.empty_like(packed)
    both[order] = _scaled(forward) * _scaled(backward)
    return _scaled(both)


def _scaled(rows: Array, step: int = 0) -> Array:
    """Rows that sum to 1. A few steps cannot overflow, so the recursions scale only every eighth."""
    return rows if step % 8 else np.asarray(rows / rows.sum(axis=1, keepdims=True))
