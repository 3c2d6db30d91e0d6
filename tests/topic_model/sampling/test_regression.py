import numpy as np
import pytest

from peerlode_topic_model.sampling import regression
from tests.topic_model.sampling.corpora import corpus_of


def test_the_fit_is_ridge_least_squares_on_papers_with_words_and_a_venue():
    random = np.random.default_rng(0)
    papers = [(random.integers(7, size=random.integers(9)), [0], random.integers(5)) for _ in range(200)]
    corpus = corpus_of(papers)
    eta, variance = regression.fit(corpus, corpus.words.astype(np.int16), 7)

    used = [(topics, venue) for topics, _, venue in papers if len(topics) and venue]
    tau = np.array([np.bincount(topics, minlength=7) / len(topics) for topics, _ in used])
    y = np.eye(5)[[venue for _, venue in used]]
    stacked = np.vstack((tau, regression.RIDGE**0.5 * np.eye(7))), np.vstack((y, np.zeros((7, 5))))
    expected = np.linalg.lstsq(*stacked)[0]
    np.testing.assert_allclose(eta, expected, atol=1e-10)
    assert variance == pytest.approx(np.mean((y - tau @ expected)[:, 1:] ** 2))


def test_a_perfect_fit_leaves_the_variance_at_its_floor():
    corpus = corpus_of([([0, 0], [0], 1), ([1, 1], [0], 2)] * 500)
    _, variance = regression.fit(corpus, corpus.words.astype(np.int16), 2)
    assert variance == pytest.approx(regression.LEAST_VARIANCE / 2)
