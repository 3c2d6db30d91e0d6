"""One sweep over many copies of a two-word paper, each with authors, words and a venue of its own.

Other papers, which are counted and not drawn, give every copy the same surroundings. So the copies are independent
draws from one known distribution, whichever of them a back end draws together.
"""

import numpy as np
import pytest
from scipy.stats import chisquare

from peerlode_topic_model.sampling.act import Kind, Spec
from peerlode_topic_model.sampling.chain import Chain, open_backend
from peerlode_topic_model.sampling.corpus import Corpus
from peerlode_topic_model.sampling.regression import Regression
from peerlode_topic_model.sampling.state import State

TOPICS = 20
LIVE = [1, 5, 17]  # in both vectors of a row; other topics have next to no weight
BALLAST = 0  # holds most of an author's tokens, since the fast back ends leave a token in its author's total
ROWS = np.array([[0, 1, 2], [3, 0, 1]])  # [author, live topic]; all of these counts leave the paper out
ROW_TOTALS = np.array([400, 800])
WORDS = np.array([[1, 2, 1], [2, 1, 1]])
VENUE = np.array([0, 0, 1])
STAMPS, UNSTAMPED = np.array([1, 2, 4]) * 10**7, np.array([1, 2, 0]) * 10**7  # too many for a sweep to move
OLD_TOPICS, OLD_SLOTS = [0, 1], [0, 1]  # places in LIVE, and in the team
ETA, VARIANCE = np.array([0.2, 1.3, 0.7]), 0.2


def conditional(spec, stamped, token, other_topic, other_slot):
    """p(x, z) for one of the paper's tokens, given the other."""
    rows, venue = ROWS.copy(), VENUE.copy()
    rows[other_slot, other_topic] += 1
    venue[other_topic] += 1
    weights = (rows + spec.alpha) / ROW_TOTALS[:, None] * WORDS[token] / (STAMPS + UNSTAMPED)
    if stamped and spec.kind is Kind.ACT1:
        weights *= (venue + spec.mu) / STAMPS
    if stamped and spec.kind is Kind.ACT3:
        weights *= np.exp(-((1 - (ETA + ETA[other_topic]) / 2) ** 2) / (2 * VARIANCE))
    return weights / weights.sum()


def surroundings(copies, stamped):
    pairs, starts = np.arange(2 * copies, dtype=np.int32), np.arange(0, 2 * copies + 1, 2)
    venues = np.arange(1, copies + 1, dtype=np.int32) * stamped
    corpus = Corpus(pairs, starts, pairs, starts, venues, 2 * copies, 2 * copies, copies + 2)
    topics, slots = np.tile(np.int16(LIVE)[OLD_TOPICS], copies), np.tile(np.int16(OLD_SLOTS), copies)
    state = State.of(corpus, TOPICS, topics, slots)
    words, rows, venues = state.counts
    words[:, LIVE] += np.tile(WORDS, (copies, 1)).astype(words.dtype)
    rows[:, LIVE] += np.tile(ROWS, (copies, 1)).astype(rows.dtype)
    rows[:, BALLAST] += np.tile(ROW_TOTALS, copies).astype(rows.dtype)
    venues[1:-1, LIVE] += VENUE
    venues[-1, :TOPICS] = 10**7
    venues[-1, LIVE] = STAMPS
    venues[0, LIVE] += UNSTAMPED
    return corpus, state


# LDA and ACT2 are AT with other rows, so a back end cannot tell them apart.
@pytest.mark.parametrize(
    ("kind", "stamped"),
    [(Kind.AT, True), (Kind.ACT1, True), (Kind.ACT3, True), (Kind.ACT1, False), (Kind.ACT3, False)],
)
def test_draws_follow_the_conditional_distribution(backend, slow, kind, stamped):
    copies, spec = 100 if slow else 6000, Spec(kind, TOPICS, alpha=0.25, beta=1e-12, mu=0.5)
    corpus, state = surroundings(copies, stamped)
    fixed = None
    if kind is Kind.ACT3:
        # Every venue has the same column of η, so one column's ηηᵀ stands for a paper's own.
        column = np.zeros((TOPICS, 1))
        column[LIVE, 0] = ETA
        fixed = Regression.of(column, VARIANCE)
        fixed = fixed._replace(pull=np.repeat(fixed.pull, corpus.venue_count, 0))
    chain = Chain(corpus, spec, open_backend(backend, corpus, spec, state), seed=0, fixed=fixed)
    chain.run(1)
    state = chain.backend.state()
    assert np.isin(state.topics, LIVE).all()
    topics, slots = np.searchsorted(LIVE, state.topics).reshape(-1, 2), state.slots.reshape(-1, 2)

    first = conditional(spec, stamped, 0, OLD_TOPICS[1], OLD_SLOTS[1]).ravel()
    cells = slots[:, 0] * len(LIVE) + topics[:, 0]
    assert chisquare(np.bincount(cells, minlength=len(first)), first * copies).pvalue > 1e-4

    # The second token's topic must see where the first has gone.
    second = sum(conditional(spec, stamped, 1, z, x).sum(0) for z, x in zip(topics[:, 0], slots[:, 0], strict=True))
    assert chisquare(np.bincount(topics[:, 1], minlength=len(LIVE)), second).pvalue > 1e-4


def test_every_author_of_a_large_team_is_drawn_by_their_share_of_the_topic(backend, slow):
    copies, size, spec = 100 if slow else 3000, 70, Spec(Kind.AT, 2, alpha=1e-9, beta=1e-12)
    seats, shares = [0, 31, 32, 63, 69], np.array([1, 3, 2, 1, 3])
    papers, authors = np.arange(copies + 1), np.arange(copies * size, dtype=np.int32)
    nothing = np.zeros(copies, np.int32)
    corpus = Corpus(nothing, papers, authors, papers * size, nothing, 1, copies * size, 1)
    state = State.of(corpus, 2, np.ones(copies, np.int16), np.full(copies, 40, np.int16))
    teams = state.counts.row_topic.reshape(copies, size, -1)
    teams[:, :, 0] = 1000
    teams[:, seats, 1] = shares
    state.counts.venue_topic[0, 0] = 10**7
    chain = Chain(corpus, spec, open_backend(backend, corpus, spec, state), seed=0)
    chain.run(1)
    drawn = np.bincount(chain.backend.state().slots, minlength=size)[seats]
    assert drawn.sum() == copies
    assert chisquare(drawn, shares / shares.sum() * copies).pvalue > 1e-4
