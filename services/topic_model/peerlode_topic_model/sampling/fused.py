"""The Triton back end: the Numba back end's rounds, with a warp for each paper and a CUDA graph for the sweep."""

from itertools import pairwise

import numpy as np
import torch

from peerlode_topic_model.sampling import fused_kernels as kernels
from peerlode_topic_model.sampling.act import Kind, Spec
from peerlode_topic_model.sampling.corpus import Corpus
from peerlode_topic_model.sampling.device import DeviceChain
from peerlode_topic_model.sampling.regression import Regression
from peerlode_topic_model.sampling.state import State, padded

ROUNDS = 16
TOPICS_A_WARP = 256


class TritonBackend(DeviceChain):
    def __init__(self, corpus: Corpus, spec: Spec, state: State) -> None:
        super().__init__(corpus, spec, state, "triton")
        # A round lasts as long as its longest paper, so papers of like length go together.
        lengths = np.diff(corpus.word_starts)
        order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
        bounds = corpus.with_papers(order).cut(ROUNDS)
        self._rounds = [self._upload(order[first:last]) for first, last in pairwise(bounds) if first < last]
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
        if self._device.type == "cuda":  # the kernels are compiled now; capturing records them and runs nothing
            self._graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self._graph):
                self._launch()

    def _launch(self) -> None:
        spec, width = self._spec, padded(self._spec.topics)
        block = 1 << (width - 1).bit_length()
        arrays = (
            *(self._words, self._word_starts, self._rows, self._row_starts, self._venues),
            *(self._topics, self._slots, self._new_topics, self._new_slots),
            *(self._word_topic, self._row_topic, self._row_total, self._venue_topic),
        )
        smoothing = self._corpus.word_count * spec.beta, max(self._corpus.venue_count - 1, 1) * spec.mu
        for papers in self._rounds:
            kernels.draw[(len(papers),)](
                *(papers, *arrays, self._venue_topic.sum(0, dtype=torch.int32), *self._terms, self._key),
                *(spec.topics, spec.alpha, spec.beta, spec.mu, *smoothing),
                WIDTH=width,
                BLOCK=block,
                STAMPS=spec.kind is Kind.ACT1,
                REGRESSES=spec.kind is Kind.ACT3,
                num_warps=max(block // TOPICS_A_WARP, 1),
            )
            kernels.move[(len(papers),)](papers, *arrays, WIDTH=width, num_warps=1)
