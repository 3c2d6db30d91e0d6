"""Boosted trees, which give each candidate value its probability of being the right one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from peerlode_core.arrays import Array


def matrix_of(rows: Sequence[Mapping[str, float]], columns: Mapping[str, int]) -> Array:
    found = []
    for row in rows:
        values = [0.0] * (len(columns) + 1)
        for name, value in row.items():
            values[columns.get(name, -1)] = value
        found.append(values)
    return np.array(found, np.float32).reshape(len(rows), len(columns) + 1)[:, :-1]


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees in one row. A leaf's two children are itself."""

    features: Array  # their names
    roots: Array
    tested: Array
    thresholds: Array
    children: Array  # node by (at most, above)
    values: Array  # the leaves' log-odds add up

    def probabilities(self, rows: Sequence[Mapping[str, float]]) -> Array:
        matrix, row = matrix_of(rows, self._columns), np.arange(len(rows))[:, None]
        nodes = np.tile(self.roots, (len(rows), 1))
        while True:
            below = self.children[nodes, (matrix[row, self.tested[nodes]] > self.thresholds[nodes]).view(np.int8)]
            if np.array_equal(below, nodes):
                return np.asarray(1 / (1 + np.exp(-self.values[nodes].sum(axis=1))))
            nodes = below

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.features.tolist())}
