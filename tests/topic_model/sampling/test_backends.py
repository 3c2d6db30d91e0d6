from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from benchmarks.generated import generate
from benchmarks.sampling import held_out_perplexity, start
from peerlode_topic_model.sampling import cpu
from peerlode_topic_model.sampling.act import Kind, Spec, with_rows
from tests.topic_model.sampling.corpora import assert_exact, corpus_of, tally


def planted(themes, papers, length, words):
    """Each theme has its own words, its own four authors and its own venue. Word w belongs to theme w % themes."""
    random = np.random.default_rng(0)
    return corpus_of(
        (
            theme + themes * random.integers(words, size=length),
            theme + themes * random.choice(4, random.integers(1, 4), replace=False),
            theme + 1,
        )
        for theme in np.arange(papers) % themes
    )


def sample(corpus, spec, backend, sweeps, **options):
    """The last state, whose counts must be exact."""
    rows, _ = with_rows(corpus, spec.kind)
    chain = start(rows, spec, backend, **options)
    chain.run(sweeps)
    state = chain.backend.state()
    assert_exact(rows, spec, state)
    return state


def same(first, second):
    return np.array_equal(first.topics, second.topics) and np.array_equal(first.slots, second.slots)


@pytest.mark.parametrize("kind", Kind)
def test_planted_topics_are_recovered_with_exact_counts(backend, slow, kind):
    if slow and kind is not Kind.ACT1:
        pytest.skip("Triton's interpreter has time for one model")
    themes, sweeps = (2, 10) if slow else (4, 30)
    corpus = planted(themes, papers=6, length=8, words=2) if slow else planted(themes, papers=120, length=20, words=8)
    # Spare topics, because a chain that has put two themes in one topic seldom parts them.
    spec = Spec.of(kind, 2 * themes)
    state = sample(corpus, spec, backend, sweeps)
    theme_topic = tally(replace(corpus, words=corpus.words % themes), spec.topics, state.topics, 0 * state.slots)[0]
    assert theme_topic.max(0).sum() / corpus.tokens > 0.95


def test_a_seed_decides_the_run(backend, slow):
    corpus = planted(2, papers=4, length=4, words=3) if slow else generate(papers=300, topics=10)
    first, again, other = (sample(corpus, Spec.of(Kind.ACT1, 20), backend, 3, seed=seed) for seed in (1, 1, 2))
    assert same(first, again)
    assert not same(first, other)


@pytest.mark.parametrize("kind", Kind)
def test_threads_do_not_change_a_run(kind, monkeypatch):
    monkeypatch.setattr(cpu, "LEAST_TOKENS_A_THREAD", 1)
    corpus, spec = generate(papers=400, topics=10), Spec.of(kind, 20)
    assert "5 threads" in start(with_rows(corpus, kind)[0], spec, "numba", threads=5).backend.name
    alone = sample(corpus, spec, "numba", 3, threads=1)
    for threads in 2, 5:
        assert same(alone, sample(corpus, spec, "numba", 3, threads=threads))


def test_unrolling_for_the_width_does_not_change_the_draws(monkeypatch):
    corpus, spec = generate(papers=400, topics=10), Spec.of(Kind.ACT1, 40)
    plain = sample(corpus, spec, "numba", 1)
    monkeypatch.setattr(cpu, "LEAST_TOKENS_TO_UNROLL", 1)
    # The two kernels may round differently, and so part on a rare draw.
    assert np.mean(plain.topics == sample(corpus, spec, "numba", 1).topics) > 0.99


def test_every_token_of_a_long_paper_is_drawn(backend):
    corpus = corpus_of([([0, 1], [0], 1), (np.arange(200) % 7, [0, 1], 2)])
    spec = Spec(Kind.ACT3, 250, alpha=100, beta=100)  # so flat that a token all but never draws its old topic
    before, after = (sample(corpus, spec, backend, sweeps).topics for sweeps in (0, 1))
    assert np.sum(before == after) < 7


def test_counts_past_16_bits_stay_exact(backend, slow):
    if slow:
        pytest.skip("too many tokens for Triton's interpreter")
    state = sample(corpus_of([([0] * 70, [0], 1)] * 2000), Spec.of(Kind.ACT1, 2), backend, 2)
    assert state.counts.word_topic.max() >= 1 << 16


@pytest.fixture(scope="module", params=[Kind.LDA, Kind.ACT1, Kind.ACT3])
def yardstick(request):
    corpus, spec = planted(6, papers=400, length=30, words=30), Spec.of(request.param, 18)
    return corpus, spec, held_out_perplexity(corpus, spec, "sequential", 30)


def test_perplexity_is_close_to_the_sequential_samplers(backend, slow, yardstick):
    if slow:
        pytest.skip("too many tokens for Triton's interpreter")
    corpus, spec, expected = yardstick
    assert held_out_perplexity(corpus, spec, backend, 0) > 2 * expected
    assert held_out_perplexity(corpus, spec, backend, 30) == pytest.approx(expected, rel=0.03)


PAPERS = st.lists(
    st.tuples(
        st.lists(st.integers(0, 4), max_size=4),
        st.sampled_from([0, 1, 2, 32, 33, 70]).map(range),
        st.integers(0, 2),
    ),
    min_size=1,
    max_size=5,
)
ODD = [([], [0], 1), ([0, 1], [], 0), ([1], range(40), 2), ([], [], 0)]


@pytest.mark.parametrize("kind", Kind)
def test_papers_that_lack_words_authors_or_a_venue_do_no_harm(backend, slow, kind):
    @settings(max_examples=3 if slow else 15, derandomize=True, database=None, deadline=None)
    @given(PAPERS, st.sampled_from([2, 16, 17]))
    @example(ODD, 3)
    @example([([], [], 0)], 2)
    def check(papers, topics):
        sample(corpus_of(papers), Spec.of(kind, topics), backend, 2)

    check()
