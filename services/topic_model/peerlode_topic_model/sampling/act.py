"""The five models, as one: they differ in whose row of θ a token is drawn from, and in how the venue counts.

p(z, x) ∝ (m_xz + α)/(m_x + Tα) · (n_zw + β)/(n_z + Vβ) · venue factor
"""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from peerlode_topic_model.sampling.corpus import Array, Corpus, owners, starts_of

NOBODY = -1


class Kind(StrEnum):
    LDA = "lda"  # a row is a paper
    AT = "at"  # a row is an author
    ACT1 = "act1"  # AT, and each token also stamps the venue: (n_zc + μ)/(n_z + Cμ)
    ACT2 = "act2"  # a row is an author at a venue
    ACT3 = "act3"  # AT, and the venue is a regression on the paper's topics


@dataclass(frozen=True)
class Spec:
    kind: Kind
    topics: int
    alpha: float
    beta: float = 0.01
    mu: float = 0.1

    @classmethod
    def of(cls, kind: Kind, topics: int) -> "Spec":
        """The paper's priors. Its α = 50/T would drown a title's few words when T is small, so α is capped."""
        return cls(kind, topics, alpha=min(50 / topics, 0.25))


def suitable_topics(papers: int) -> int:
    """4 topics for 20 papers, 20 for 1,000, and the paper's 200 from 100,000 up."""
    return int(np.clip(np.ceil(np.sqrt(0.4 * papers)), min(4, max(2, papers // 4)), 200))


def with_rows(corpus: Corpus, kind: Kind) -> tuple[Corpus, Array]:
    """The corpus with the model's rows of θ in place of its authors, and the author behind each row.

    A paper without authors gets a row of its own, which belongs to NOBODY.
    """
    papers = np.arange(corpus.papers, dtype=np.int32)
    if kind is Kind.LDA:
        own = replace(corpus, authors=papers, author_starts=np.arange(corpus.papers + 1), author_count=corpus.papers)
        return own, np.full(corpus.papers, NOBODY)
    rows, people = corpus.authors, np.arange(corpus.author_count)
    if kind is Kind.ACT2:
        pairs = rows.astype(np.int64) * corpus.venue_count + corpus.venues[owners(corpus.author_starts)]
        pairs, rows = np.unique(pairs, return_inverse=True)
        people = pairs // corpus.venue_count
    sizes = np.diff(corpus.author_starts)
    orphans = papers[sizes == 0]
    rows = np.insert(rows, corpus.author_starts[orphans], len(people) + np.arange(len(orphans)))
    people = np.concatenate((people, np.full(len(orphans), NOBODY)))
    starts = starts_of(np.maximum(sizes, 1))
    return replace(corpus, authors=rows.astype(np.int32), author_starts=starts, author_count=len(people)), people


def topic_scales(venue_topic: Array, words: int, spec: Spec) -> Array:
    """`[stamped, 0]` is 1/(n_z + Vβ), times 1/(n_z + Cμ) if stamped; `[stamped, 1]` corrects it for one token less.

    Only array operators are used, so that the counts may be NumPy's or torch's.
    """
    totals = venue_topic.sum(0)
    stamps = totals - venue_topic[0]
    scales = venue_topic[[0, 0, 0, 0]] * 1.0
    for own in 0, 1:
        scales[own] = 1 / ((totals - own).clip(0) + words * spec.beta)
        scales[2 + own] = scales[own] / ((stamps - own).clip(0) + max(len(venue_topic) - 1, 1) * spec.mu)
    scales[1::2] /= scales[::2]
    scales[:, spec.topics :] = 0
    return scales.reshape(2, 2, -1)
