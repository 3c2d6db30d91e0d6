"""Held-out perplexity by completion: words taken out of the papers are predicted from their authors and venue."""

import math

import numpy as np
from numba import njit

from peerlode_topic_model.sampling.act import Kind, Spec, topic_scales
from peerlode_topic_model.sampling.corpus import NO_VENUE, Array, Corpus
from peerlode_topic_model.sampling.state import Counts


def hold_out(corpus: Corpus, share: float, seed: int) -> Array:
    """A mask of the tokens to hold out."""
    return np.random.default_rng([seed, 1]).random(corpus.tokens, np.float32) < share


def perplexity(held_out: Corpus, counts: Counts, spec: Spec) -> float:
    """exp(−mean log Σ_z P(z|d) φ_zw), where P(z|d) is the mean of the paper's rows of θ, times ψ_zc in ACT1."""
    scales = topic_scales(counts.venue_topic, held_out.word_count, spec)[:, 0, : spec.topics]
    psi = np.ones((held_out.venue_count, spec.topics))
    if spec.kind is Kind.ACT1:
        psi = (counts.venue_topic[:, : spec.topics] + spec.mu) * scales[1] / scales[0]
        psi[NO_VENUE] = 1
    papers = held_out.words, held_out.word_starts, held_out.authors, held_out.author_starts, held_out.venues
    total = _log_likelihood(*papers, counts, psi, scales[0].copy(), spec.alpha, spec.beta)
    return math.exp(-total / held_out.tokens)


@njit(cache=True, nogil=True, fastmath=True)
def _log_likelihood(
    words: Array,
    word_starts: Array,
    rows: Array,
    row_starts: Array,
    venues: Array,
    counts: Counts,
    psi: Array,
    scale: Array,
    alpha: float,
    beta: float,
) -> float:
    topics, total = len(scale), 0.0
    mixture = np.empty(topics)
    for paper in range(len(venues)):
        if word_starts[paper] == word_starts[paper + 1]:
            continue
        mixture[:] = 0
        for row in rows[row_starts[paper] : row_starts[paper + 1]]:
            share = 1 / (counts.row_topic[row].sum() + topics * alpha)
            for z in range(topics):
                mixture[z] += (counts.row_topic[row, z] + alpha) * share * psi[venues[paper], z]
        mass = mixture.sum()
        for word in words[word_starts[paper] : word_starts[paper + 1]]:
            likelihood = 0.0
            for z in range(topics):
                likelihood += mixture[z] * (counts.word_topic[word, z] + beta) * scale[z]
            total += math.log(likelihood / mass)
    return total
