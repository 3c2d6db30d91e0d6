"""Boosted trees and a linear model, which together give a candidate its probability of being the right value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from peerlode_core.arrays import Array

DEPTH = 4


def matrix_of(rows: Sequence[Mapping[str, float]], columns: Mapping[str, int]) -> Array:
    found = []
    for row in rows:
        values = [0.0] * (len(columns) + 1)
        for name, value in row.items():
            values[columns.get(name, -1)] = value
        found.append(values)
    return np.array(found, np.float32).reshape(len(rows), len(columns) + 1)[:, :-1]


def squashed(matrix: Array) -> Array:
    return np.asarray(np.arcsinh(matrix))


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees in one row. A leaf's two children are itself."""

    features: Array  # their names
    roots: Array
    tested: Array
    thresholds: Array
    children: Array  # node by (at most, above)
    values: Array  # the leaves' log-odds add up
    weights: Array  # of the squashed features, whose sum is added too
    bias: Array

    def probabilities(self, rows: Sequence[Mapping[str, float]]) -> Array:
        return self.of_matrix(matrix_of(rows, self.columns))

    def of_matrix(self, matrix: Array) -> Array:
        matrix = np.ascontiguousarray(matrix)
        offsets, nodes = np.arange(len(matrix))[:, None] * matrix.shape[1], self.roots[None, :]
        for _ in range(DEPTH):
            is_above = matrix.take(offsets + self.tested.take(nodes)) > self.thresholds.take(nodes)
            nodes = self.children.take(2 * nodes + is_above)
        log_odds = self.values.take(nodes).sum(axis=1) + squashed(matrix) @ self.weights + self.bias
        return np.asarray(1 / (1 + np.exp(-log_odds)))

    @cached_property
    def columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.features.tolist())}
