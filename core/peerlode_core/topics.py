"""A published topic model: its counts, and the distributions that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from peerlode_core import arrays
from peerlode_core.arrays import Array
from peerlode_core.stubs.common.v1.common_pb2 import TopicShare

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_TABLES = "words", "people", "papers", "venues", "years"
_INFERENCE_STEPS = 30
_MOST_WORDS = 100


class Table(NamedTuple):
    """Tokens counted by topic, for things with sorted ids, as compressed sparse rows."""

    ids: Array
    starts: Array
    topics: Array
    counts: Array

    def rows(self, ids: Array, width: int) -> Array:
        """Dense, with zeros for an id that the model has not seen."""
        found, present = arrays.places(self.ids, ids)
        lengths = self.starts[found + 1] - self.starts[found]
        entries = arrays.ranges(self.starts[found], lengths)
        dense = np.zeros((len(ids), width), np.float32)
        dense[np.repeat(np.flatnonzero(present), lengths), self.topics[entries]] = self.counts[entries]
        return dense


@dataclass
class TopicModel:
    version: int
    network_position: int
    alpha: float
    beta: float
    labels: list[str]
    stems: list[str]  # in the order of the words' ids, which count from 0
    spellings: list[str]  # each stem as it is most often written
    words: Table
    people: Table
    papers: Table
    venues: Table
    years: Table
    paper_years: Array

    @property
    def topics(self) -> int:
        return len(self.labels)

    @cached_property
    def totals(self) -> Array:
        return np.bincount(self.words.topics, self.words.counts, self.topics)

    @cached_property
    def _word_ids(self) -> dict[str, int]:
        return {stem: number for number, stem in enumerate(self.stems)}

    @cached_property
    def _matrices(self) -> dict[int, "csr_array"]:
        return {}

    def phi(self, terms: Sequence[str]) -> Array:
        """P(w|z), a row for each of the terms that the model knows."""
        ids = np.array([self._word_ids[term] for term in terms if term in self._word_ids], np.int64)
        return np.asarray((self.words.rows(ids, self.topics) + self.beta) / (self.totals + len(self.stems) * self.beta))

    def theta(self, table: Table, ids: Array) -> Array:
        """P(z|person), P(z|paper) or P(z|venue)."""
        counts = table.rows(ids, self.topics) + self.alpha
        return np.asarray(counts / counts.sum(1, keepdims=True))

    def lifts(self, terms: Sequence[str]) -> Array:
        """P(w|z) / P(w), a row for each of a text's first terms that the model knows."""
        phi = self.phi(terms[:_MOST_WORDS])
        return np.asarray(phi / (phi @ (self.totals + 1) / (self.totals + 1).sum())[:, None], np.float32)

    def shares(self, table: Table, ids: Array) -> "csr_array":
        """Each thing's words by topic, as shares, without the prior."""
        counts = self._counts(table, ids)
        return counts / counts.sum(1).clip(1e-9)[:, None]

    def _counts(self, table: Table, ids: Array) -> "csr_array":
        from scipy.sparse import csr_array

        if id(table) not in self._matrices:  # an empty last row stands for ids that the model has not seen
            starts = np.append(table.starts, table.starts[-1]).astype(np.int32)
            parts = table.counts, table.topics.astype(np.int32), starts
            self._matrices[id(table)] = csr_array(parts, shape=(len(table.ids) + 1, self.topics))
        found, present = arrays.places(table.ids, ids)
        rows = np.full(len(ids), len(table.ids))
        rows[present] = found
        return self._matrices[id(table)][rows]

    def infer(self, terms: Sequence[str]) -> Array:
        """P(z|text), or zeros if no term is known: collapsed variational updates, which need no random numbers."""
        distinct, repeats = np.unique(
            np.array([term for term in terms if term in self._word_ids], str), return_counts=True
        )
        phi = self.phi(distinct.tolist())
        if not len(phi):
            return np.zeros(self.topics)
        # The text's prior has the network's own topic proportions, and the weight of one word.
        prior = (self.totals + 1) / (self.totals + 1).sum()
        shares = np.zeros_like(phi)
        for _ in range(_INFERENCE_STEPS):
            update = phi * (prior + repeats @ shares - shares)
            shares = (shares + update / update.sum(1, keepdims=True)) / 2
        return np.asarray(repeats @ shares / (repeats @ shares).sum())

    def leading(self, weights: Array, count: int, least: float = 0.02) -> list[TopicShare]:
        """The largest topics in a mixture."""
        if not (total := float(weights.sum())):
            return []
        large = (weights >= min(least * total, weights.max())).nonzero()[0]
        best = sorted(zip((-weights[large]).tolist(), large.tolist(), strict=True))[:count]
        return [TopicShare(topic=topic, label=self.labels[topic], share=-weight / total) for weight, topic in best]

    def to_bytes(self) -> bytes:
        tables = {f"{name}_{part}": array for name in _TABLES for part, array in getattr(self, name)._asdict().items()}
        texts = {name: arrays.from_lines(getattr(self, name)) for name in ("labels", "stems", "spellings")}
        numbers = {
            name: getattr(self, name) for name in ("version", "network_position", "alpha", "beta", "paper_years")
        }
        return arrays.pack(**tables, **texts, **numbers)

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        found = arrays.unpack(packed)
        return cls(
            **{name: found[name].item() for name in ("version", "network_position", "alpha", "beta")},
            **{name: arrays.to_lines(found[name]) for name in ("labels", "stems", "spellings")},  # type: ignore[arg-type]
            **{name: Table(*(found[f"{name}_{part}"] for part in Table._fields)) for name in _TABLES},  # type: ignore[arg-type]
            paper_years=found["paper_years"],
        )
