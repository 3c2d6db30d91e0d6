"""A linear-chain conditional random field. sklearn-crfsuite fits it; here its weights are applied, a page at a time."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from peerlode_core.arrays import Array
from peerlode_extractor.pages.features import Columns, passages_of
from peerlode_extractor.pages.reading import Reading
from peerlode_extractor.pages.tokens import ALLOWED, TAGS, Type

_FORBIDDEN = {kind: [0.0 if tag in ALLOWED[kind] else -np.inf for tag in TAGS] for kind in Type}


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
        scores = np.array([_FORBIDDEN[token.type] for token in reading.tokens]).reshape(-1, len(TAGS))
        for template, column in columns.items():
            if template in rows:
                scores += weights[np.fromiter(map(rows[template].get, column, repeat(-1)), np.intp, len(column))]
        return scores

    @cached_property
    def _index(self) -> tuple[dict[str, dict[str, int]], Array]:
        rows: dict[str, dict[str, int]] = defaultdict(dict)
        for row, feature in enumerate(self.features.tolist()):
            template, _, value = feature.partition("=")
            rows[template][value] = row
        return dict(rows), np.vstack([self.states, np.zeros(len(TAGS))])


def forward_backward(potentials: Array, transitions: Array, lengths: Array) -> Array:
    """The marginals of consecutive sequences, which all take each step together."""
    starts = np.cumsum(lengths) - lengths
    steps = [starts[lengths > step] + step for step in range(1, lengths.max())]
    forward, backward = potentials.copy(), np.ones_like(potentials)
    for at in steps:
        alpha = (forward[at - 1] @ transitions) * potentials[at]
        forward[at] = alpha / alpha.sum(axis=1, keepdims=True)
    for at in reversed(steps):
        beta = (backward[at] * potentials[at]) @ transitions.T
        backward[at - 1] = beta / beta.sum(axis=1, keepdims=True)
    both = forward * backward
    return np.asarray(both / both.sum(axis=1, keepdims=True))
