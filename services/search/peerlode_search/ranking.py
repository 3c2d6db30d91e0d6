"""The default ranking: how well papers match a query, and from that who knows the subject and which venues hold it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from peerlode_core.arrays import Array
from peerlode_core.topics import TopicModel
from peerlode_search.catalogue import Catalogue
from peerlode_search.filters import Filter
from peerlode_search.lifts import log_lift

UNRELATED = 0.32  # the cosine that any two titles of one field may have
CLOSE = 0.65  # a best cosine below this is not scaled up to a perfect match
SMALL_VENUE = 20  # papers, added to each venue's size so that a tiny one is not judged on one or two
ESTABLISHED = 6  # papers
NARROW = 3.0  # further close matches, at which standing has half its weight
MOST_PEOPLE = 1500  # unless a pool or an institution names them


@dataclass(frozen=True)
class Weights:
    """A weight of zero turns its signal off."""

    text: float = 1.0
    meaning: float = 1.0
    feedback: float = 1.0  # the best papers' titles, added to the query's vector
    sharpness: float = 2.7
    venue: float = 40.0
    citations: float = 0.25
    recency: float = 0.05  # lost in a year
    sustained: float = 0.4
    topics: float = 0.25
    focus: float = 0.9
    record: float = 2.2
    career: float = 0.9


def scaled(scores: Array) -> Array:
    """So that the best is 1, unless all are 0."""
    return np.asarray(scores / (scores.max(initial=0) or 1))


class Matches(NamedTuple):
    rows: Array  # of the catalogue
    scores: Array

    def best(self, count: int) -> Self:
        order = np.argsort(-self.scores, kind="stable")[:count]
        return type(self)(self.rows[order], self.scores[order])

    def without(self, rows: Array) -> Self:
        kept = ~np.isin(self.rows, rows)
        return type(self)(self.rows[kept], scaled(self.scores[kept]))


NOTHING = Matches(np.zeros(0, np.int64), np.zeros(0))


@dataclass(frozen=True)
class Ranking:
    things: Array  # people, venues or the catalogue's rows; best first
    scores: Array
    rows: Array  # the evidence: papers,
    owners: Array  # the thing that each counts for,
    credits: Array  # and how much

    @classmethod
    def of(cls, things: Array, scores: Array, rows: Array, owners: Array, credits: Array) -> Self:
        order = np.argsort(-scores)
        ranks = np.concatenate([[0], np.cumsum(np.diff(scores[order]) != 0)])[: len(order)]
        order = order[np.argsort(ranks << 32 | things[order])]  # ties go by number, at a tenth of a stable sort's cost
        return cls(things[order], scores[order], rows, owners, credits)

    @classmethod
    def of_papers(cls, rows: Array, scores: Array) -> Self:
        return cls.of(rows, scores, rows, rows, scores)

    @classmethod
    def summed(cls, rows: Array, owners: Array, credits: Array) -> Self:
        things, places = np.unique(owners, return_inverse=True)
        return cls.of(things, np.bincount(places, credits, len(things)), rows, owners, credits)

    def evidence(self, things: Array) -> list[Matches]:
        """Each thing's papers, best first, with their shares of its score."""
        own = np.flatnonzero(np.isin(self.owners, things, kind="table"))
        own = own[np.lexsort((self.rows[own], -self.credits[own], self.owners[own]))]
        rows, owners, credits = self.rows[own], self.owners[own], self.credits[own]
        credits = credits / np.bincount(groups := np.searchsorted(owners, owners), credits)[groups]
        spans = map(slice, np.searchsorted(owners, things).tolist(), np.searchsorted(owners, things, "right").tolist())
        return [Matches(rows[span], credits[span]) for span in spans]


class Careers:
    """By the person's number."""

    def __init__(self, catalogue: Catalogue) -> None:
        teams = catalogue.authors
        self.count = int(teams.values.max(initial=0)) + 1
        self._papers = np.bincount(teams.values, np.minimum(catalogue.shares, 1), self.count)
        seen = np.zeros(self.count, np.uint64)
        np.bitwise_or.at(seen, teams.values, np.uint64(1) << catalogue.ages[teams.owners].astype(np.uint64))
        self._years = np.bitwise_count(seen).astype(float)  # with a paper
        self._standing: tuple[Weights, Array] | None = None

    def log_standing(self, weights: Weights) -> Array:
        """Work on a subject counts less for those who write much else, or have just begun."""
        if not (known := self._standing) or known[0] != weights:
            papers, years = self._papers.clip(1e-9), self._years.clip(1)
            established = weights.record * np.log(papers / (papers + ESTABLISHED)) + weights.career * np.log(years)
            known = self._standing = weights, established - weights.focus * np.log1p(papers)
        return known[1]


def fuse(by_text: Matches, by_meaning: Matches, weights: Weights) -> Matches:
    """Each paper's relevance, where the best has 1."""
    near = by_meaning.scores > UNRELATED
    text = weights.text * scaled(by_text.scores)
    meaning = (
        weights.meaning * (by_meaning.scores[near] - UNRELATED) / (by_meaning.scores.max(initial=CLOSE) - UNRELATED)
    )
    rows, places = np.unique(np.concatenate([by_text.rows, by_meaning.rows[near]]), return_inverse=True)
    total = np.bincount(places, np.concatenate([text, meaning]), len(rows))
    return Matches(rows[total > 0], scaled(total[total > 0]) ** weights.sharpness)


def papers(catalogue: Catalogue, matches: Matches, weights: Weights) -> Ranking:
    return Ranking.of_papers(matches.rows, matches.scores * _impact(catalogue, matches.rows, weights))


def venues(catalogue: Catalogue, matches: Matches, sizes: Array, weights: Weights) -> Ranking:
    """Between the most papers on the subject and the largest share of them."""
    rows, relevance = (column[catalogue.venues[matches.rows] > 0] for column in matches)
    homes = catalogue.venues[rows]
    credits = relevance * _impact(catalogue, rows, weights) * _freshness(catalogue, rows, weights)
    return Ranking.summed(rows, homes, credits / np.sqrt(sizes[homes] + SMALL_VENUE))


def people(
    catalogue: Catalogue,
    careers: Careers,
    matches: Matches,
    admitted: Filter,
    venue_sizes: Array,
    topics: tuple[TopicModel, Sequence[str]] | None,
    weights: Weights,
) -> Ranking:
    from peerlode_search.kernels import tally

    rows, teams = matches.rows, catalogue.authors
    worth = _at_home(catalogue, matches, venue_sizes, weights)
    worth *= _impact(catalogue, rows, weights) * _freshness(catalogue, rows, weights)
    found, totals, years, *evidence = tally(
        rows, worth, teams.starts, teams.values, catalogue.shares, catalogue.ages, admitted.persons(careers.count)
    )
    # If only a paper or two are about the subject, their authors are its experts, whoever they are.
    breadth = np.sum(matches.scores**2) - 1
    standing = careers.log_standing(weights)[found] * (breadth / (breadth + NARROW))
    scores = totals * np.exp(weights.sustained * np.log(years) + standing)
    if admitted.people is None and len(found) > MOST_PEOPLE:
        best = np.argpartition(-scores, MOST_PEOPLE)[:MOST_PEOPLE]
        best = best[np.argsort(found[best])]  # look-ups in order are quicker
        found, scores = found[best], scores[best]
    if topics:
        model, terms = topics
        scores *= np.exp(weights.topics * log_lift(model, model.people, found, terms))
    return Ranking.of(found, scores, *evidence)


def _at_home(catalogue: Catalogue, matches: Matches, sizes: Array, weights: Weights) -> Array:
    """A paper at a venue that is devoted to the subject is likelier to be on it than its words show."""
    homes = catalogue.venues[matches.rows]
    devotion = np.where(homes > 0, np.bincount(homes, matches.scores)[homes] / (sizes[homes] + SMALL_VENUE), 0)
    return np.asarray(matches.scores + weights.venue * devotion * np.sqrt(matches.scores))


def _impact(catalogue: Catalogue, rows: Array, weights: Weights) -> Array:
    return np.asarray((1.0 + catalogue.citations[rows]) ** weights.citations)


def _freshness(catalogue: Catalogue, rows: Array, weights: Weights) -> Array:
    return np.asarray(np.exp(-weights.recency * catalogue.ages[rows]))
