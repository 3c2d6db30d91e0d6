"""How much likelier than average a person, paper or venue is to use some words, by a topic model."""

from collections.abc import Sequence

import numpy as np

from peerlode_core import arrays
from peerlode_core.arrays import Array
from peerlode_core.topics import Table, TopicModel


def ratios(model: TopicModel, table: Table, ids: Array, lifts: Array) -> Array:
    """P_ACT(w|thing) / P(w), with a column for each row of `model.lifts`."""
    from peerlode_search.kernels import row_sums

    values = np.vstack([lifts, np.ones(model.topics)])  # the last row sums a thing's counts
    sums = np.repeat(model.alpha * values.sum(1, keepdims=True), len(ids), axis=1)
    (rows, known), spans = arrays.places(table.ids, ids.astype(table.ids.dtype)), np.zeros((2, len(ids)), np.int64)
    spans[:, known] = table.starts[rows], table.starts[rows + 1]  # one that is unknown has only the prior
    topics, counts = np.asarray(table.topics, np.int16), np.asarray(table.counts, np.float32)
    row_sums(spans[0], spans[1], topics, counts, values, sums)
    return np.asarray(sums[:-1] / sums[-1]).T


def log_lift(model: TopicModel, table: Table, ids: Array, terms: Sequence[str]) -> Array:
    """The mean of the ratios' logarithms over the terms."""
    lifts = model.lifts(terms)
    return np.asarray(np.log(ratios(model, table, ids, lifts)).mean(1)) if len(lifts) else np.zeros(len(ids))
