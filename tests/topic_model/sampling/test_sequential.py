"""The yardstick sampler against the posterior itself."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from benchmarks.sequential import SequentialBackend
from peerlode_topic_model.sampling.act import NOBODY, Kind, Spec, with_rows
from peerlode_topic_model.sampling.regression import Regression
from peerlode_topic_model.sampling.state import State
from tests.topic_model.sampling.corpora import corpus_of, log_joint

PAPERS = [([0, 1], [0, 1], 1), ([1], [1], 1), ([0], [0], 2), ([2], [1], 0)]
ROWS = {  # each paper's rows of θ, by hand
    Kind.LDA: [[0], [1], [2], [3]],
    Kind.ACT2: [[0, 1], [1], [2], [3]],
}
ETA, VARIANCE = np.array([[0, 0.9, 0.2], [0, 0.3, 0.6]]), 0.25
SWEEPS = 40_000


@pytest.mark.parametrize("kind", Kind)
def test_states_are_visited_as_often_as_the_exact_posterior_says(kind):
    spec = Spec(kind, 2, alpha=0.4, beta=0.3, mu=0.2)
    teams = ROWS.get(kind, [authors for _, authors, _ in PAPERS])
    by_hand = corpus_of([(words, team, venue) for (words, _, venue), team in zip(PAPERS, teams, strict=True)])
    seats = [range(len(team)) for (words, _, _), team in zip(PAPERS, teams, strict=True) for _ in words]
    states = list(product(product(range(2), repeat=by_hand.tokens), product(*seats)))
    exact = np.exp([log_joint(by_hand, spec, np.array(z), np.array(x), ETA, VARIANCE) for z, x in states])

    corpus, _ = with_rows(corpus_of(PAPERS), kind)
    state, visits = State.random(corpus, 2, seed=0), Counter()
    sampler = SequentialBackend(corpus, spec, state)
    regression = Regression.of(ETA, VARIANCE) if kind is Kind.ACT3 else None
    for key in range(SWEEPS):
        sampler.sweep(key, regression)
        visits[tuple(state.topics.tolist()), tuple(state.slots.tolist())] += 1

    # Chance alone gives a total variation of about 0.4 · √(states / sweeps), or 0.02.
    assert np.abs(np.array([visits[s] for s in states]) / SWEEPS - exact / exact.sum()).sum() / 2 < 0.03


@pytest.mark.parametrize("kind", [Kind.AT, Kind.ACT2])
def test_each_paper_without_authors_gets_a_row_of_its_own(kind):
    corpus, people = with_rows(corpus_of([([0], [], 1), ([0], [1, 0], 1), ([0], [], 1)]), kind)
    assert corpus.author_starts.tolist() == [0, 1, 3, 4]
    assert people[corpus.authors].tolist() == [NOBODY, 1, 0, NOBODY]
    assert len(set(corpus.authors)) == 4
