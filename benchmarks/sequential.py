"""The yardstick for the back ends: a plain Gibbs sampler that weighs every (author, topic) pair of every token.

It is written from the models' equations and shares no code with the samplers that it checks.
"""

import numpy as np
from numba import njit

from peerlode_topic_model.sampling.act import Kind, Spec
from peerlode_topic_model.sampling.corpus import Array, Corpus
from peerlode_topic_model.sampling.regression import Regression
from peerlode_topic_model.sampling.state import State


class SequentialBackend:
    name = "sequential"

    def __init__(self, corpus: Corpus, spec: Spec, state: State) -> None:
        self._corpus, self._spec, self._state = corpus, spec, state

    def sweep(self, key: int, regression: Regression | None) -> None:
        corpus, spec, state = self._corpus, self._spec, self._state
        pull, gram = regression[:2] if regression else (np.zeros((0, 0), np.float32),) * 2
        papers = corpus.words, corpus.word_starts, corpus.authors, corpus.author_starts, corpus.venues
        priors = spec.topics, spec.alpha, spec.beta, spec.mu, spec.kind is Kind.ACT1
        _sweep(*papers, state.topics, state.slots, *state.counts, *priors, pull, gram, key % 2**32)

    def topics(self) -> Array:
        return self._state.topics

    def state(self) -> State:
        return self._state


@njit(cache=True)
def _sweep(words, word_starts, rows, row_starts, venues, z, x, n_wz, m_xz, n_cz, T, α, β, μ, stamps, pull, gram, seed):
    np.random.seed(seed)
    n_z, m_x = n_cz.sum(0), m_xz.sum(1).astype(np.int64)
    V, C = len(n_wz), max(len(n_cz) - 1, 1)
    for d in range(len(venues)):
        team, c, N = rows[row_starts[d] : row_starts[d + 1]], venues[d], word_starts[d + 1] - word_starts[d]
        factor, sums, gram_h = np.empty(T), np.empty(len(team) * T), np.zeros(len(gram))
        regresses = len(gram) > 0 and c > 0
        if regresses:
            for i in range(word_starts[d], word_starts[d + 1]):
                gram_h += gram[z[i]]
        for i in range(word_starts[d], word_starts[d + 1]):
            for step in -1, 1:
                n_wz[words[i], z[i]] += step
                m_xz[team[x[i]], z[i]] += step
                m_x[team[x[i]]] += step
                n_cz[c, z[i]] += step
                n_z[z[i]] += step
                if regresses:
                    gram_h += step * gram[z[i]]
                if step == 1:
                    break
                for t in range(T):
                    factor[t] = (n_wz[words[i], t] + β) / (n_z[t] + V * β)
                    if stamps and c > 0:
                        factor[t] *= (n_cz[c, t] + μ) / (n_z[t] - n_cz[0, t] + C * μ)
                if regresses:
                    exponents = pull[c, :T] / N - (gram_h[:T] + np.diag(gram)[:T] / 2) / N**2
                    factor *= np.exp(exponents - exponents.max())
                total = 0.0
                for a in range(len(team)):
                    share = 1 / (m_x[team[a]] + T * α)
                    for t in range(T):
                        total += (m_xz[team[a], t] + α) * share * factor[t]
                        sums[a * T + t] = total
                x[i], z[i] = divmod(np.searchsorted(sums, np.random.random() * total), T)
