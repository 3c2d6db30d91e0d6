"""The Triton back end: the Numba back end's rounds, with a warp for each paper and a CUDA graph for the sweep."""

import numpy as np
import torch

from peerlode_topic_model.sampling import fused_kernels as kernels
from peerlode_topic_model.sampling.act import Kind, Spec
from peerlode_topic_model.sampling.corpus import Array, Corpus, owners, starts_of
from peerlode_topic_model.sampling.device import DeviceChain
from peerlode_topic_model.sampling.regression import Regression
from peerlode_topic_model.sampling.state import LANES, State, padded

ROUNDS = 16
TOPICS_A_WARP = 256
TOKENS_A_PIECE = 192  # longer than most abstracts
AUTHORS_A_TOKEN = 4  # opening this many authors takes about as long as a draw


class TritonBackend(DeviceChain):
    def __init__(self, corpus: Corpus, spec: Spec, state: State) -> None:
        super().__init__(corpus, spec, state, "triton")
        self._rounds = [self._upload(pieces) for pieces in _rounds(corpus)]
        self._scales = torch.empty(2, 2, padded(spec.topics), device=self._device)
        self._new_topics, self._new_slots = torch.empty_like(self._topics), torch.empty_like(self._slots)
        self._key = torch.zeros(1, dtype=torch.int64, device=self._device)
        self._regression: Regression | None = None
        self._terms = [self._upload(array) for array in Regression.of(np.zeros((spec.topics, corpus.venue_count)), 1)]
        self._graph: torch.cuda.CUDAGraph | None = None

    def sweep(self, key: int, regression: Regression | None) -> None:
        self._key.fill_(key)
        if regression is not None and regression is not self._regression:
            self._regression = regression
            for tensor, array in zip(self._terms, regression, strict=True):
                tensor.copy_(torch.from_numpy(array))
        if self._graph:
            self._graph.replay()
            return
        self._launch()
        if self._device.type == "cuda" and self._rounds:  # the kernels are compiled now; capturing runs nothing
            self._graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self._graph):
                self._launch()

    def _launch(self) -> None:
        spec, width = self._spec, padded(self._spec.topics)
        block = 1 << (width - 1).bit_length()
        arrays = (
            *(self._words, self._rows, self._row_starts, self._venues),
            *(self._topics, self._slots, self._new_topics, self._new_slots),
            *(self._word_topic, self._row_topic, self._row_total, self._venue_topic),
        )
        smoothing = self._corpus.word_count * spec.beta, max(self._corpus.venue_count - 1, 1) * spec.mu
        for pieces in self._rounds:
            kernels.rescale[(width // LANES,)](
                *(self._venue_topic, self._scales, len(self._venue_topic), spec.topics, *smoothing),
                WIDTH=width,
                BLOCK=LANES,
                num_warps=8,
            )
            kernels.draw[(len(pieces),)](
                *(pieces, *arrays, self._scales, self._word_starts, *self._terms, self._key),
                *(spec.topics, spec.alpha, spec.beta, spec.mu),
                WIDTH=width,
                BLOCK=block,
                STAMPS=spec.kind is Kind.ACT1,
                REGRESSES=spec.kind is Kind.ACT3,
                num_warps=max(block // TOPICS_A_WARP, 1),
            )
            kernels.move[(len(pieces),)](pieces, *arrays, WIDTH=width, num_warps=1)


def _rounds(corpus: Corpus) -> list[Array]:
    """A round lasts as long as its slowest piece, so long papers are cut up and pieces of like cost go together."""
    firsts = starts_of(-(-np.diff(corpus.word_starts) // TOKENS_A_PIECE))
    papers = owners(firsts)
    starts = corpus.word_starts[papers] + (np.arange(len(papers)) - firsts[papers]) * TOKENS_A_PIECE
    lengths = np.diff(starts, append=corpus.tokens)
    order = np.argsort(-lengths - np.diff(corpus.author_starts)[papers] // AUTHORS_A_TOKEN, kind="stable")
    bounds = np.searchsorted(starts_of(lengths[order]), np.linspace(0, corpus.tokens, ROUNDS + 1)[1:-1])
    return [pieces for pieces in np.split(np.column_stack((papers, starts, lengths))[order], bounds) if len(pieces)]
