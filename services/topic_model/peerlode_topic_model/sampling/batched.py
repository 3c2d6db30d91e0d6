"""The torch back end: a batch of tokens is drawn against frozen counts, less each token's own, and then applied.

A batch takes every n-th token, so that few tokens of one paper are drawn at once.
"""

from typing import cast

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from peerlode_topic_model.sampling.act import Kind, Spec, topic_scales
from peerlode_topic_model.sampling.corpus import NO_VENUE, Array, Corpus, owners
from peerlode_topic_model.sampling.device import DeviceChain
from peerlode_topic_model.sampling.regression import Regression
from peerlode_topic_model.sampling.state import State, padded

LEAST_BATCHES = 16
BATCH_CELLS = 1 << 26  # tokens × topics in a batch; its working memory is a few times this many floats


class TorchBackend(DeviceChain):
    def __init__(self, corpus: Corpus, spec: Spec, state: State) -> None:
        super().__init__(corpus, spec, state, "torch")
        self._papers = self._upload(owners(corpus.word_starts))
        seats = int((self._word_starts.diff() * self._row_starts.diff()).sum())
        cells = corpus.tokens * padded(spec.topics) + 4 * seats
        self._batches = min(max(LEAST_BATCHES, -(-cells // BATCH_CELLS)), corpus.tokens)
        self._random = torch.Generator(self._device)
        if spec.kind is Kind.ACT3:
            self._paper_topic = torch.zeros(corpus.papers, padded(spec.topics), device=self._device)
            _add(self._paper_topic, self._papers, self._topics, 1)

    def sweep(self, key: int, regression: Regression | None) -> None:
        self._random.manual_seed(key)
        terms = [self._upload(array) for array in regression or ()]
        for batch in range(self._batches):
            tokens = slice(batch, None, self._batches)
            topics, slots = self._draw(tokens, terms)
            self._count(tokens, -1)
            self._topics[tokens], self._slots[tokens] = topics, slots
            self._count(tokens, 1)

    def _draw(self, tokens: slice, regression: list[Tensor]) -> tuple[Tensor, Tensor]:
        spec, papers, old = self._spec, self._papers[tokens], self._topics[tokens].long()
        own = torch.arange(len(papers), device=self._device), old

        # A seat is one author of one token's paper.
        sizes = self._row_starts[papers + 1] - self._row_starts[papers]
        firsts = sizes.cumsum(0) - sizes
        token = torch.repeat_interleave(sizes)
        slot = torch.arange(len(token), device=self._device) - firsts[token]
        rows = self._rows[self._row_starts[papers][token] + slot].long()
        holds = (slot == self._slots[tokens][token]).float()
        shares = 1 / (self._row_total[rows] - holds + spec.topics * spec.alpha)

        weights = embedding_bag(rows, self._row_topic, firsts, mode="sum", per_sample_weights=shares)
        weights += spec.alpha * embedding_bag(
            torch.arange(len(rows), device=self._device), shares[:, None], firsts, mode="sum"
        )
        weights[own] -= shares[firsts + self._slots[tokens]]
        weights *= _without_own(self._word_topic[self._words[tokens]], own) + spec.beta
        venues = self._venues[papers]
        stamped = (venues != NO_VENUE) & (spec.kind is Kind.ACT1)
        if spec.kind is Kind.ACT1:
            weights *= torch.where(stamped[:, None], _without_own(self._venue_topic[venues], own) + spec.mu, 1)
        scales = cast(Tensor, topic_scales(cast(Array, self._venue_topic), self._corpus.word_count, spec))
        weights *= scales[stamped.long(), 0]
        weights[own] *= scales[stamped.long(), 1, old]
        if regression:
            pull, gram, half = regression
            lengths = (self._word_starts[papers + 1] - self._word_starts[papers])[:, None]
            exponents = (
                pull[venues] * lengths - _without_own(self._paper_topic[papers], own) @ gram - half
            ) / lengths**2
            weights *= (exponents * (venues != NO_VENUE)[:, None]).softmax(1)

        sums = weights.cumsum(1)
        targets = sums[:, -1:] * torch.rand(len(papers), 1, generator=self._random, device=self._device)
        new = torch.searchsorted(sums, targets, right=True)[:, 0]
        new = torch.where(new < spec.topics, new, old)  # rounding can reach the padding

        # The author, given the topic: the winner of an exponential race.
        theta = (self._row_topic[rows, new[token]] - holds * (new == old)[token] + spec.alpha) * shares
        race = theta / torch.empty_like(theta).exponential_(generator=self._random)
        best = torch.zeros(len(papers), device=self._device).scatter_reduce(0, token, race, "amax")
        return new, torch.zeros_like(new).scatter_reduce(0, token, slot * (race == best[token]), "amax")

    def _count(self, tokens: slice, step: int) -> None:
        papers, topics = self._papers[tokens], self._topics[tokens]
        rows = self._rows[self._row_starts[papers] + self._slots[tokens]]
        _add(self._word_topic, self._words[tokens], topics, step)
        _add(self._row_topic, rows, topics, step)
        _add(self._row_total[:, None], rows, torch.zeros_like(topics), step)
        _add(self._venue_topic, self._venues[papers], topics, step)
        if self._spec.kind is Kind.ACT3:
            _add(self._paper_topic, papers, topics, step)


def _without_own(counts: Tensor, own: tuple[Tensor, Tensor]) -> Tensor:
    counts[own] -= 1
    return counts


def _add(table: Tensor, rows: Tensor, columns: Tensor, step: int) -> None:
    cells = rows.long() * table.shape[1] + columns
    table.view(-1).index_add_(0, cells, torch.full_like(cells, step, dtype=table.dtype))
