"""Corpora drawn from ACT1's own generative story, with the sizes and the skew of the ACL Anthology."""

import numpy as np

from peerlode_topic_model.sampling.corpus import Array, Corpus, owners, sampling_order, starts_of


def _zipf(random: np.random.Generator, items: int, size: int | tuple[int, ...], offset: float, power: float) -> Array:
    weights = np.cumsum((np.arange(items) + offset) ** -power)
    return np.searchsorted(weights, random.random(size) * weights[-1]).astype(np.int32)


def generate(papers: int = 108_000, abstracts: float = 0.6, topics: int = 200, seed: int = 0) -> Corpus:
    """At the defaults: 6.8 M tokens, 27,000 words, 3.6 authors a paper and as many people as papers, 480 venues."""
    random = np.random.default_rng(seed)
    words, venues = int((82 if abstracts else 31) * papers**0.5), max(papers // 225, 2)
    lengths = 3 + random.poisson(4.9, papers)
    lengths += (random.random(papers) < abstracts) * random.lognormal(4.47, 0.33, papers).astype(int)
    lengths[random.random(papers) < abstracts / 10_000] *= 8
    teams = np.clip(random.lognormal(1.1, 0.62, papers).round().astype(int), 1, None)
    teams[random.random(papers) < 1 / 5_000] *= 20
    author_starts, word_starts = starts_of(teams), starts_of(lengths)
    authors = _zipf(random, papers, int(teams.sum()), offset=60, power=0.8)

    paper = owners(word_starts)
    writers = authors[author_starts[paper] + random.integers(teams[paper])]
    interests = random.integers(topics, size=(papers, 8))
    drawn = interests[writers, _zipf(random, 8, len(paper), offset=1, power=1.5)]
    # Each topic has its own shuffle of the Zipf ranks, which moves a word by a factor rather than by a distance.
    ranked = np.argsort(np.log(np.arange(words) + 3) + random.normal(0, 1.2, (topics, words)), axis=1)
    tokens = ranked[drawn, _zipf(random, words, len(paper), offset=45, power=1.7)].astype(np.int32)
    homes = _zipf(random, venues - 1, (topics, 16), offset=4, power=1.3)
    venue = 1 + homes[drawn[word_starts[:-1]], random.integers(16, size=papers)]
    tokens = tokens[np.lexsort((tokens, paper))]
    corpus = Corpus(tokens, word_starts, authors, author_starts, venue, words, papers, venues)
    return corpus.with_papers(sampling_order(teams, seed))
