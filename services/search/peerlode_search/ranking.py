"""Ranks people from the papers that match a query, and from how near their topics are to the query's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from peerlode_core.arrays import Array
from peerlode_core.topics import TopicModel

SHARPNESS = 3.0  # a paper with half the best one's text score counts an eighth as much
TEAM_DAMPING = 0.5  # each of n authors gets n^-0.5 of a paper
TOPIC_WEIGHT = 0.25
MOST_WORDS = 300


@dataclass(frozen=True)
class Ranking:
    people: Array  # best first
    scores: Array
    _papers: Array  # for each authorship
    _authors: Array
    _credits: Array

    def papers_of(self, person: int) -> list[tuple[int, float]]:
        """The person's matching papers, best first, each with its share of the score."""
        own = np.flatnonzero(self._authors == person)
        own = own[np.lexsort((self._papers[own], -self._credits[own]))]
        return list(
            zip(self._papers[own].tolist(), (self._credits[own] / self._credits[own].sum()).tolist(), strict=True)
        )


def word_likelihoods(model: TopicModel | None, terms: Sequence[str]) -> Array:
    """P(w|z) / P(w), a row for each of the query's words that the model knows."""
    if not model:
        return np.zeros((0, 0))
    phi = model.phi(terms[:MOST_WORDS])
    return np.asarray(phi / (phi @ (model.totals + 1) / (model.totals + 1).sum())[:, None], np.float32)


def rank(
    papers: Array,
    text_scores: Array,
    places: Array,
    authors: Array,
    model: TopicModel | None,
    likelihoods: Array,
    pool: Array,
) -> Ranking:
    """`places` and `authors` list the authorships of `papers`. An empty pool admits everyone."""
    credits = (text_scores[places] / text_scores.max()) ** SHARPNESS / np.bincount(places)[places] ** TEAM_DAMPING
    if len(pool):
        admitted = np.isin(authors, pool)
        places, authors, credits = places[admitted], authors[admitted], credits[admitted]
    people, person_of = np.unique(authors, return_inverse=True)
    scores = np.bincount(person_of, credits, len(people))
    if model and len(likelihoods):
        # The paper's P_ACT(q|person) / P(q), for each word: how much likelier than average the person is to write it.
        lifts = model.theta(model.people, people) @ likelihoods.T
        scores = scores * np.exp(TOPIC_WEIGHT * np.log(lifts).mean(1))
    order = np.lexsort((people, -scores))
    return Ranking(people[order], scores[order], papers[places], authors, credits)
