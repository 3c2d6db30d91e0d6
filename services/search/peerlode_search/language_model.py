"""ArnetMiner's expertise search (section 7.1):  P(q|o) = Π_w P_LM(w|o) · P_ACT(w|o)  for a paper, person or venue."""

from collections import Counter
from collections.abc import Sequence
from zlib import crc32

import numpy as np

from peerlode_core.arrays import Array
from peerlode_core.topics import TopicModel
from peerlode_search.catalogue import Catalogue
from peerlode_search.filters import Filter
from peerlode_search.lifts import log_lift, ratios
from peerlode_search.ranking import Ranking

MOST_TERMS = 100


def coded(terms: Sequence[str]) -> Array:
    """Hashes stand for terms, so that no vocabulary need be kept."""
    return np.fromiter(map(crc32, map(str.encode, terms)), "<u4", len(terms))


class Postings:
    """Where each term occurs."""

    def __init__(self, lengths: Array, codes: Array) -> None:
        """The papers' coded terms come end to end, in the catalogue's order."""
        self.lengths = lengths
        self._uses = np.sort(
            codes.astype(np.uint64) << 32 | np.repeat(np.arange(len(lengths), dtype=np.uint64), lengths)
        )

    def rows(self, term: str) -> Array:
        """A row for each use of the term."""
        first = coded([term]).astype(np.uint64) << 32
        start, end = np.searchsorted(self._uses, first)[0], np.searchsorted(self._uses, first | 0xFFFFFFFF)[0]
        return np.asarray(self._uses[start:end] & 0xFFFFFFFF, np.int64)


class Search:
    """One query under one model. Without a topic model it is the language model alone.

    A score is P(q|o)/P(q), as a geometric mean over the words. What has none of the words is not ranked.
    """

    def __init__(
        self, catalogue: Catalogue, postings: Postings, terms: Sequence[str], rows: Array, model: TopicModel | None
    ) -> None:
        """Only the papers at `rows` count."""
        self._catalogue, self._postings, self._rows, self._model = catalogue, postings, rows, model
        self._terms = terms[:MOST_TERMS]

    def papers(self, by_authors: bool) -> Ranking:
        """In the models with authors, P(z|paper) is the mean of theirs."""
        rows, scores = self._likelihoods(self._rows, self._rows)
        if (model := self._model) and len(lifts := model.lifts(self._terms)):
            each = ratios(model, model.papers, self._catalogue.ids[rows], lifts)
            if by_authors:
                teams = self._catalogue.authors.take(rows)
                signed = teams.lengths > 0
                sums = np.add.reduceat(ratios(model, model.people, teams.values, lifts), teams.starts[:-1][signed])
                each[signed] = sums / teams.lengths[signed, None]
            scores = scores + np.log(each).mean(1)
        return Ranking.of_papers(rows, np.exp(scores))

    def people(self, admitted: Filter) -> Ranking:
        places, authors, _ = admitted.authorships(self._catalogue, self._rows)
        return self._groups(self._rows[places], authors, "people")

    def venues(self) -> Ranking:
        rows = self._rows[self._catalogue.venues[self._rows] > 0]
        return self._groups(rows, self._catalogue.venues[rows], "venues")

    def _groups(self, rows: Array, owners: Array, table: str) -> Ranking:
        things, scores = self._likelihoods(rows, owners)
        if self._model:
            scores = scores + log_lift(self._model, getattr(self._model, table), things, self._terms)
        matching, own_scores = self._likelihoods(self._rows, self._rows)
        credits = np.zeros(len(self._catalogue.ids))
        credits[matching] = np.exp(own_scores)
        shown = credits[rows] > 0
        return Ranking.of(things, np.exp(scores), rows[shown], owners[shown], credits[rows[shown]])

    def _likelihoods(self, rows: Array, owners: Array) -> tuple[Array, Array]:
        """An owner's text is all of its rows. Smoothing adds as many words as the average word's owner has."""
        lengths = self._postings.lengths
        sizes = np.bincount(owners, lengths[rows])
        prior = np.sum(sizes**2) / max(sizes.sum(), 1)
        total, counted = np.zeros(len(sizes)), 0
        for term, repeats in Counter(self._terms).items():
            if len(uses := self._postings.rows(term)):
                counts = np.bincount(owners, np.bincount(uses, minlength=len(lengths))[rows])
                found = np.flatnonzero(counts)
                total[found] += repeats * np.log1p(counts[found] / (prior * len(uses) / lengths.sum()))
                counted += repeats
        things = np.flatnonzero(total)
        return things, total[things] / max(counted, 1) + np.log(prior / (sizes[things] + prior))
