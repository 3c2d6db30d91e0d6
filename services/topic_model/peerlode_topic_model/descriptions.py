"""What a model says of a topic, a person or a venue (ArnetMiner's Tables 5, 8 and 7), as ids with shares."""

from functools import cached_property

import numpy as np

from peerlode_core import arrays
from peerlode_core.arrays import Array
from peerlode_core.topics import Table, TopicModel

Ranking = list[tuple[int, float]]


class _Columns:
    """A table, read by topic."""

    def __init__(self, table: Table, topics: int) -> None:
        order = np.argsort(table.topics, kind="stable")
        self._ids, self._counts = table.ids, table.counts[order]
        self._rows = np.repeat(np.arange(len(table.ids), dtype=np.int32), np.diff(table.starts))[order]
        self._starts = np.searchsorted(table.topics[order], np.arange(topics + 1))

    def likeliest(self, mixture: Array, count: int, among: Array | None = None) -> Ranking:
        """By Σ_z P(thing|z) · mixture[z]."""
        scores = np.zeros(len(self._ids))
        for topic in np.flatnonzero(mixture):
            part = slice(self._starts[topic], self._starts[topic + 1])
            scores[self._rows[part]] += self._counts[part] * (mixture[topic] / (self._counts[part].sum() or 1))
        present = np.flatnonzero(scores)
        present = present if among is None else present[np.isin(self._ids[present], among)]
        best = present[np.argsort(-scores[present], kind="stable")[:count]]
        return list(zip(self._ids[best].tolist(), scores[best].tolist(), strict=True))


class Descriptions:
    def __init__(self, model: TopicModel) -> None:
        self.model = model

    @cached_property
    def words(self) -> _Columns:
        return _Columns(self.model.words, self.model.topics)

    @cached_property
    def people(self) -> _Columns:
        return _Columns(self.model.people, self.model.topics)

    @cached_property
    def venues(self) -> _Columns:
        return _Columns(self.model.venues, self.model.topics)

    def only(self, topic: int) -> Array:
        return np.asarray(np.arange(self.model.topics) == topic, float)

    def mixture(self, table: Table, number: int) -> Array:
        """Without the prior, so that every topic shown has words behind it. Zeros if there are none."""
        counts = table.rows(np.array([number]), self.model.topics)[0]
        return np.asarray(counts / (counts.sum() or 1))

    @cached_property
    def _year_shares(self) -> Array:
        counts = self.model.years.rows(self.model.years.ids, self.model.topics)
        return np.asarray(counts / counts.sum(1, keepdims=True).clip(1))

    def topic_years(self, topic: int) -> Ranking:
        years, shares = self.model.years.ids.tolist(), self._year_shares[:, topic].tolist()
        return [(year, share) for year, share in zip(years, shares, strict=True) if year]

    def years_of(self, papers: Array) -> list[tuple[int, int, Array]]:
        """For each year of these papers: how many there are, and their words by topic."""
        found, present = arrays.places(self.model.papers.ids, papers)
        years, counts = self.model.paper_years[found], self.model.papers.rows(papers[present], self.model.topics)
        return [
            (int(year), int(np.sum(years == year)), counts[years == year].sum(0)) for year in np.unique(years) if year
        ]
