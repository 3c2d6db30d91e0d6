"""Small corpora, and the models' equations in a form that shares nothing with the samplers."""

import numpy as np
from scipy.special import gammaln

from peerlode_topic_model.sampling.act import Kind
from peerlode_topic_model.sampling.corpus import Corpus


def corpus_of(papers):
    """From (words, authors, venue) triples."""
    words, authors, venues = zip(*papers, strict=True)
    flat = [np.array([item for items in lists for item in items], np.int32) for lists in (words, authors)]
    starts = [np.cumsum([0, *map(len, lists)]) for lists in (words, authors)]
    counts = [int(items.max(initial=0)) + 1 for items in flat]
    return Corpus(flat[0], starts[0], flat[1], starts[1], np.array(venues, np.int32), *counts, max(venues) + 1)


def tally(corpus, topic_count, topics, slots):
    """The (word, topic), (row, topic) and (venue, topic) counts."""
    papers = np.repeat(np.arange(corpus.papers), np.diff(corpus.word_starts))
    assert np.all((topics >= 0) & (topics < topic_count))
    assert np.all((slots >= 0) & (slots < np.diff(corpus.author_starts)[papers]))
    owners = corpus.words, corpus.authors[corpus.author_starts[papers] + slots], corpus.venues[papers]
    sizes = corpus.word_count, corpus.author_count, corpus.venue_count
    return [
        np.bincount(owner.astype(int) * topic_count + topics, minlength=size * topic_count).reshape(size, -1)
        for owner, size in zip(owners, sizes, strict=True)
    ]


def assert_exact(corpus, spec, state):
    for kept, counted in zip(state.counts, tally(corpus, spec.topics, state.topics, state.slots), strict=True):
        np.testing.assert_array_equal(kept[:, : spec.topics], counted)
        assert not kept[:, spec.topics :].any()


def log_joint(corpus, spec, topics, slots, eta, variance):
    """log p(w, c, z, x) up to a constant, with θ, φ and ψ integrated out."""
    word_topic, row_topic, venue_topic = tally(corpus, spec.topics, topics, slots)
    total = _log_polya(row_topic, spec.alpha) + _log_polya(word_topic.T, spec.beta)
    if spec.kind is Kind.ACT1:
        total += _log_polya(venue_topic[1:].T, spec.mu)
    if spec.kind is Kind.ACT3:
        for own, venue in zip(np.split(topics, corpus.word_starts[1:-1]), corpus.venues, strict=True):
            if venue:
                total -= np.sum((np.eye(corpus.venue_count)[venue] - eta[own].mean(0)) ** 2) / (2 * variance)
    return total


def _log_polya(counts, prior):
    """Each row is a sequence of draws from a multinomial with a symmetric Dirichlet prior."""
    return gammaln(counts + prior).sum() - gammaln((counts + prior).sum(1)).sum()
