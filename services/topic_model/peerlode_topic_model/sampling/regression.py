"""ACT3's M-step: the venue, as a one-hot y, regressed on a paper's topic frequencies τ."""

from typing import NamedTuple

import numpy as np
from numba import njit

from peerlode_topic_model.sampling.corpus import NO_VENUE, Array, Corpus
from peerlode_topic_model.sampling.state import padded

RIDGE = 1.0
LEAST_VARIANCE = 0.05  # summed over venues; without a floor, EM ends with one topic a venue and σ² = 0


class Regression(NamedTuple):
    """With h a paper's other tokens' topic counts and N its length, Normal(y; ηᵀτ, σ²) for topic z is proportional to

    exp(pull[venue, z] / N − ((gram · h)[z] + own[z]) / N²)
    """

    pull: Array  # ηᵀ/σ²
    gram: Array  # ηηᵀ/σ²
    own: Array  # half of its diagonal; huge in the padding

    @classmethod
    def of(cls, eta: Array, variance: float) -> "Regression":
        topics, venues = eta.shape
        pull, gram = np.zeros((venues, padded(topics)), np.float32), np.zeros((padded(topics),) * 2, np.float32)
        pull[:, :topics] = eta.T / variance
        gram[:topics, :topics] = eta @ eta.T / variance
        own = gram.diagonal() / 2
        own[topics:] = 1e30
        return cls(pull, gram, own)


def fit(corpus: Corpus, topics: Array, topic_count: int) -> tuple[Array, float]:
    """η by ridge least squares, and σ² as the mean squared residual."""
    tau_tau, tau_y, papers = _moments(corpus.word_starts, corpus.venues, topics, topic_count, corpus.venue_count)
    eta = np.linalg.solve(tau_tau + RIDGE * np.eye(topic_count), tau_y)
    residual = papers - 2 * np.sum(eta * tau_y) + np.sum(eta * (tau_tau @ eta))
    return eta, max(residual / max(papers, 1), LEAST_VARIANCE) / max(corpus.venue_count - 1, 1)


@njit(cache=True, nogil=True)
def _moments(
    word_starts: Array, venues: Array, topics: Array, topic_count: int, venue_count: int
) -> tuple[Array, Array, int]:
    tau_tau, y_tau = np.zeros((topic_count, topic_count)), np.zeros((venue_count, topic_count))
    tau, present, papers = np.zeros(topic_count), np.empty(topic_count + 1, np.uint32), 0
    for paper in range(len(venues)):
        first, last = word_starts[paper], word_starts[paper + 1]
        if venues[paper] == NO_VENUE or first == last:
            continue
        papers += 1
        found, share = 0, 1 / (last - first)
        for topic in topics[first:last]:
            present[found] = topic
            found += tau[topic] == 0
            tau[topic] += share
        for i in range(found):
            a = present[i]
            y_tau[venues[paper], a] += tau[a]
            tau_tau[a, a] += tau[a] * tau[a] / 2
            for j in range(i):
                tau_tau[a, present[j]] += tau[a] * tau[present[j]]
        for i in range(found):
            tau[present[i]] = 0
    return tau_tau + tau_tau.T, y_tau.T, papers
